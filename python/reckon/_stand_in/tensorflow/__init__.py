"""Makes `import tensorflow` give Reckon. `python -m reckon` puts it on the path, for child processes too."""

import importlib
import os
import sys

from reckon._framework.aliases import Aliases
from reckon._framework.graph import disable_v2_behavior

_is_v1 = os.environ.get("RECKON_TF_VERSION") == "1"
_target = "reckon.compat.v1" if _is_v1 else "reckon"
if _is_v1:
    disable_v2_behavior()
sys.meta_path.insert(0, Aliases("tensorflow", _target))
sys.modules["tensorflow"] = importlib.import_module(_target)
if _is_v1:
    vars(sys.modules["tensorflow"]).update(__version__="1.15.0", VERSION="1.15.0")
