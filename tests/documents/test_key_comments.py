"""Comments on keys. Each verdict is that of yaml.v3 3.0.1 on a file that it has written out."""

import pytest
from kit import findings


@pytest.mark.parametrize(
    ("args", "loads"),
    [
        *(("{? k # c|: [a]}", False), ("{? # c|k: {}}", False), ("{a: [? k # c|: []]}", False)),
        *(("{a: 1, # d?|? &x k # c|: &y {b: 1}}", False), ("|? k # c|: &y|  a: 1", False)),
        *(("|? # c|  k|: &y|  a: 1", False), ("|? k|: # c|  &y|  a: 1", False)),
        *(("{a: 1|# c|, # d|k: []}", False), ("{a: 1|, # d|k: []}", True)),
        *(("{? k # c|: v}", True), ("{? k|# c|: [a]}", True), ("{k: # c|[a]}", True)),
        *(("{ # why? # c|k: [a]}", True), ("|? k # c|: [a]", True), ("{? k: [a]} # c", True)),
    ],
)
def test_a_comment_that_spade_writes_out_in_a_wrong_place(args, loads):
    text = 'name: p\nblocks:\n- id: "@a"\n  name: demo.file\n  args: ' + args.replace("|", "\n    ")
    assert [each.rule for each in findings(text, select="spade")] == ["unloadable-yaml"] * (
        not loads
    )
