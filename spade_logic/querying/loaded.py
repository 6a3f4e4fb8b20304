"""Pipelines kept in memory, to be asked any number of questions."""

from collections.abc import Sequence
from typing import NamedTuple

from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.subject import PipelineSubject
from spade_logic.querying.answers import Answer, Inquiry
from spade_logic.support.errors import UsageError


class Loaded(NamedTuple):
    workspace: Workspace
    subjects: Sequence[PipelineSubject]
    several: bool

    @property
    def project(self) -> Project:
        return self.workspace.project_of(self.subjects[0].path if self.subjects else "")

    def answer(self, inquiry: Inquiry) -> Answer:
        return inquiry.conclude(map(inquiry.share, self.subjects), self.workspace)

    def only(self, purpose: str) -> PipelineSubject:
        if len(self.subjects) != 1:
            raise UsageError(f"{purpose} is for one pipeline, and {len(self.subjects)} are loaded")
        return self.subjects[0]
