"""TF 1's names and defaults: `import reckon.compat.v1 as tf`. Later lines replace what earlier ones brought."""

# isort: skip_file
from reckon import *
from reckon._framework.namespace import namespace
from reckon._names.framework_v1 import *  # type: ignore[assignment]
from reckon._names.layers_v1 import *  # type: ignore[assignment]
from reckon._names.text_v1 import *
from reckon._names.control_flow_v1 import *  # type: ignore[assignment]
from reckon._names.array_v1 import *  # type: ignore[assignment]
from reckon._names.math_v1 import *  # type: ignore[assignment]
from reckon._names.training_v1 import *
from reckon._names.templates_v1 import *
from reckon.version import VERSION, VERSION as __version__  # noqa: F401

namespace(__name__)
