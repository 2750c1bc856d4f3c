// Summaries, and the event files that hold them.
#include "casters.h"
#include "reckon/nn/summary.h"

namespace reckon::python {

void bind_summaries(nb::module_& m) {
  m.def("scalar_summary", summary::scalar);
  m.def("histogram_summary", summary::histogram);
  m.def("text_summary", summary::text);
  m.def("image_summary", [](std::string_view name, const Tensor& images, int64_t max_outputs) {
    return summary::image(name, images, {max_outputs});
  });
  m.def("unlisted_summary", summary::unlisted);
  m.def("merge_summaries", summary::merge);

  nb::class_<summary::FileWriter>(m, "FileWriter")
      .def(nb::init<std::string>())
      .def("add_summary", &summary::FileWriter::add_summary)
      .def("flush", &summary::FileWriter::flush);
}

}  // namespace reckon::python
