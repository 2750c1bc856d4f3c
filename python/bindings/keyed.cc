// Keyed columns.

#include "casters.h"
#include "reckon/columns/keyed_embedding.h"

namespace reckon::python {

void bind_keyed(nb::module_& m) {
  m.def("keyed_column",
        [](const std::string& key, DType dtype, int64_t min_count, int64_t max_bytes, std::optional<int64_t> max_ids) {
          return categorical_column_with_keys(key, {dtype, min_count, max_bytes, max_ids});
        });
}

}  // namespace reckon::python
