// Datasets, and the ways to read them.
#include "host.h"
#include "interruption.h"
#include "reckon/data/records.h"
#include "reckon/data/session_iterator.h"
#include "reckon/data/transformations.h"
#include "scope.h"

namespace reckon::python {
namespace {

template <class Result>
using OfElement = const std::function<Result(const Nest&)>&;
using Input = const Dataset&;
using Seed = std::optional<uint64_t>;
using Packing = std::optional<Compression>;

// A NestIterator reads an element as soon as it is made or moved, and Python's must wait to be asked.
struct EagerPass {
  Dataset dataset;
  std::optional<NestIterator> position;

  Nest next() {
    position ? ++*position : position.emplace(dataset.begin());
    return *position == Dataset::end() ? Nest() : **position;
  }
};

// `start` gives a function that gives each element, and then None.
Dataset from_generator(const std::function<std::function<Nest()>()>& start, const Nest& signature) {
  const auto make = [start = for_later(start)]() -> Generator {
    return [next = for_later(start())]() -> std::optional<Nest> {
      const Nest element = next();
      return element.is_none() ? std::nullopt : std::optional(element);
    };
  };
  return Dataset::from_generator(make, signature);
}

bool ends_program(const std::exception& error) {
  const auto* raised = dynamic_cast<const RaisedInPython*>(&error);
  return raised != nullptr && raised->ends_program();
}

void bind_sources(nb::class_<Dataset>& dataset) {
  dataset.def_static("from_tensors", Dataset::from_tensors)
      .def_static("from_tensor_slices", Dataset::from_tensor_slices)
      .def_static("range", nb::overload_cast<const Tensor&, const Tensor&, const Tensor&>(Dataset::range))
      .def_static("from_generator", from_generator)
      .def_static("list_files", [](const Tensor& patterns, bool shuffle,
                                   Seed seed) { return Dataset::list_files(patterns, {shuffle, seed}); })
      .def_static("zip", nb::overload_cast<const std::vector<Dataset>&>(Dataset::zip))
      .def_static("choose", [](const std::vector<Dataset>& datasets, Input choices,
                               bool stops) { return choose_from_datasets(datasets, choices, {stops}); })
      .def_static("with_count",
                  [](const Tensor& count, const std::function<Dataset(int64_t)>& make,
                     const std::vector<int64_t>& examples) { return with_count(count, for_later(make), examples); })
      .def_static("text_lines",
                  [](const Tensor& paths, Packing packing) { return text_line_dataset(paths, {packing}); })
      .def_static("tfrecords", [](const Tensor& paths, Packing packing) { return tfrecord_dataset(paths, {packing}); })
      .def_static("fixed_length_records",
                  [](const Tensor& paths, int64_t bytes, int64_t header, int64_t footer, Packing packing) {
                    return fixed_length_record_dataset(paths, bytes, {header, footer, packing});
                  });
}

void bind_traced_stages(nb::class_<Dataset>& dataset) {
  dataset.def("map", [](Input self, OfElement<Nest> fn, int64_t calls) { return self.map(fn, {calls}); })
      .def("host_flat_map", [](Input self, OfElement<Dataset> fn,
                               const Nest& signature) { return self.host_flat_map(for_later(fn), signature); })
      .def("filter", [](Input self, OfElement<Tensor> fn) { return self.filter(fn); })
      .def("take_while", [](Input self, OfElement<Tensor> fn) { return take_while(self, fn); })
      .def("scan", [](Input self, const Nest& state, OfElement<Nest> fn) { return scan(self, state, fn); })
      .def("interleave", [](Input self, OfElement<Dataset> fn, int64_t cycle, int64_t block,
                            int64_t calls) { return self.interleave(fn, {cycle, block, calls}); })
      .def("group_by_window",
           [](Input self, OfElement<Tensor> key, const std::function<Dataset(const Tensor&, Input)>& reduce,
              const std::function<Tensor(const Tensor&)>& size) { return group_by_window(self, key, reduce, size); });
}

void bind_plain_stages(nb::class_<Dataset>& dataset) {
  dataset.def("batch", [](Input self, int64_t size, bool drops) { return self.batch(size, {drops}); })
      .def("padded_batch", [](Input self, int64_t size, std::vector<Shape> shapes, const Nest& values,
                              bool drops) { return self.padded_batch(size, {std::move(shapes), values, drops}); })
      .def("sliding_window_batch", [](Input self, int64_t size, int64_t shift, int64_t stride,
                                      bool drops) { return sliding_window_batch(self, size, {shift, stride, drops}); })
      .def("unbatch", &Dataset::unbatch)
      .def("shuffle", [](Input self, int64_t size, Seed seed, bool anew) { return self.shuffle(size, {seed, anew}); })
      .def("repeat", &Dataset::repeat)
      .def("take", &Dataset::take)
      .def("skip", &Dataset::skip)
      .def("shard", &Dataset::shard)
      .def("concatenate", &Dataset::concatenate)
      .def("prefetch", &Dataset::prefetch)
      .def("cache", [](Input self) { return self.cache(); })
      .def("ignore_errors", [](Input self, bool warns) { return ignore_errors(self, {warns, ends_program}); })
      .def("join_quoted_lines", join_quoted_lines)
      .def("on_demand", on_demand);
}

void bind_iterators(nb::module_& m) {
  using Pass = Held<EagerPass>;
  nb::class_<Pass>(m, "EagerPass")
      .def("__init__", [](Pass* self, Input dataset) { new (self) Pass(EagerPass{dataset, std::nullopt}); })
      .def("next", [](const Pass& self) { return self->next(); }, UnlockedForLong());

  nb::class_<SessionIterator>(m, "SessionIterator")
      .def_static("one_shot", SessionIterator::one_shot)
      .def_static("from_structure", SessionIterator::from_structure)
      .def_static("from_string_handle", SessionIterator::from_string_handle)
      .def("make_initializer", &SessionIterator::make_initializer)
      .def("string_handle", &SessionIterator::string_handle)
      .def("get_next", &SessionIterator::get_next);
}

}  // namespace

void bind_datasets(nb::module_& m) {
  m.def("tensor_spec", tensor_spec);
  m.def("late_arguments", [] { return OpenScope::of<LateArguments>(); });

  nb::class_<Dataset> dataset(m, "Dataset");
  dataset.def("element_spec", &Dataset::element_spec)
      .def("last_element", last_element, UnlockedForLong())
      .def("get_single_element", get_single_element, UnlockedForLong());
  bind_sources(dataset);
  bind_traced_stages(dataset);
  bind_plain_stages(dataset);
  bind_iterators(m);
}

}  // namespace reckon::python
