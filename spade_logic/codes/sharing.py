"""Pipelines that share a lockfile, and lockfiles that share a pipeline.

a.yaml and a.yml both use a.lock.yaml. Symbolic links cause both kinds of sharing, since Spade looks
for a lockfile beside the name that it was given.
"""

import os
from contextlib import suppress

from spade_logic.checking.discovery import in_real_folder
from spade_logic.checking.loading import has_folder
from spade_logic.documents.lockfile import SUFFIX, Lockfile, lockfile_path
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.documents.recognition import is_pipeline, pipelines_of
from spade_logic.documents.source import Source
from spade_logic.support.errors import UsageError
from spade_logic.support.git import git_lines, repository_root


class Links:
    """Finds the symbolic links to a file. Each folder and repository is listed only once."""

    def __init__(self) -> None:
        self._by_place: dict[str, dict[str, list[str]]] = {}

    def names_of(self, path: str) -> list[str]:
        """This path first, and then the file's other names."""
        real = os.path.realpath(path)
        chain = [path]
        while os.path.islink(chain[-1]) and os.path.exists(path):
            chain.append(os.path.join(os.path.dirname(chain[-1]), os.readlink(chain[-1])))
        folders = {os.path.realpath(os.path.dirname(each)) for each in chain}
        places = sorted({*folders, *filter(None, map(repository_root, folders))})
        links = [link for place in places for link in self._links_in(place).get(real, ())]
        return [path, *map(os.path.relpath, map(in_real_folder, chain[1:] + links))]

    def _links_in(self, place: str) -> dict[str, list[str]]:
        """The links in a folder or a repository, by the file that they lead to."""
        if place not in self._by_place:
            paths = []
            with suppress(OSError, UsageError):
                paths += os.listdir(place)
                if repository_root(place) == place:
                    listed = "--cached", "--others", "--exclude-standard"
                    paths += git_lines("ls-files", *listed, folder=place)
            links = self._by_place[place] = {}
            for link in filter(os.path.islink, sorted({os.path.join(place, p) for p in paths})):
                links.setdefault(os.path.realpath(link), []).append(link)
        return self._by_place[place]

    def other_lockfiles(self, pipeline: Pipeline) -> list[Lockfile]:
        """The lockfiles beside the pipeline's other names, whether or not they exist."""
        path = pipeline.source.path
        paths = map(lockfile_path, self.names_of(path) if has_folder(path) else ())
        distinct = {os.path.realpath(each): each for each in paths}
        distinct.pop(os.path.realpath(lockfile_path(path)), None)
        return [Lockfile.read(each) for each in distinct.values()]

    def codes_of_others(self, pipeline: Pipeline, lockfile: str) -> dict[str, str]:
        """Each code that another pipeline with this lockfile uses, and that pipeline's path."""
        used: dict[str, str] = {}
        own = os.path.realpath(pipeline.source.path)
        names = [name for name in self.names_of(lockfile) if name.endswith(SUFFIX)]
        for other in dict.fromkeys(path for name in names for path in pipelines_of(name)):
            if os.path.realpath(other) != own:
                document = read_document(Source.read_regular(other))
                if is_pipeline(document.root):
                    used.update(dict.fromkeys(Pipeline(document).codes, other))
        return used
