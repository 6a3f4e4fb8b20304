"""floor.py FILE...: only read these YAML files with libyaml. The speed baseline."""

import gc
import sys

import yaml

gc.disable()
for path in sys.argv[1:]:
    with open(path, "rb") as stream:
        loader = yaml.CBaseLoader(stream.read())
    while loader.get_event() is not None:
        pass
