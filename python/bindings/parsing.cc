// Records and what they hold: reckon/ops/parsing.h and encoding.h, Examples, and TFRecord files.
#include "reckon/ops/parsing.h"

#include "casters.h"
#include "reckon/formats/example.h"
#include "reckon/formats/tfrecord_reader.h"
#include "reckon/formats/tfrecord_writer.h"
#include "reckon/ops/encoding.h"

namespace reckon::python {
namespace {

void bind_specs(nb::module_& m) {
  nb::class_<FixedLenFeature>(m, "FixedLenFeature")
      .def(nb::init<Shape, DType, Tensor>(), "shape"_a, "dtype"_a, "default_value"_a)
      .def_ro("shape", &FixedLenFeature::shape)
      .def_ro("dtype", &FixedLenFeature::dtype)
      .def_ro("default_value", &FixedLenFeature::default_value);
  nb::class_<VarLenFeature>(m, "VarLenFeature").def(nb::init<DType>()).def_ro("dtype", &VarLenFeature::dtype);
  nb::class_<FixedLenSequenceFeature>(m, "FixedLenSequenceFeature")
      .def(nb::init<Shape, DType, bool, Tensor>(), "shape"_a, "dtype"_a, "allow_missing"_a, "default_value"_a)
      .def_ro("shape", &FixedLenSequenceFeature::shape)
      .def_ro("dtype", &FixedLenSequenceFeature::dtype)
      .def_ro("allow_missing", &FixedLenSequenceFeature::allow_missing)
      .def_ro("default_value", &FixedLenSequenceFeature::default_value);
}

void bind_parsers(nb::module_& m) {
  m.def("decode_csv", [](const Tensor& records, const Tensors& defaults, char delimiter, bool quotes, Text na_value,
                         std::vector<int64_t> columns) {
    return decode_csv(records, defaults, {delimiter, quotes, std::move(na_value.bytes), std::move(columns)});
  });
  m.def("decode_raw", [](const Tensor& bytes, DType dtype, bool little_endian, std::optional<int64_t> length) {
    return decode_raw(bytes, dtype, {little_endian, length});
  });
  m.def("read_file", read_file, Unlocked());
  m.def("write_to_file", write_to_file, Unlocked());
  m.def("parse_example", parse_example);
  m.def("parse_single_example", parse_single_example);
  m.def("parse_single_sequence_example", [](const Tensor& record, const ParseSpec& context, const ParseSpec& lists) {
    return parse_single_sequence_example(record, context, lists).operator Nest();
  });
  m.def("parse_sequence_example", [](const Tensor& records, const ParseSpec& context, const ParseSpec& lists) {
    return parse_sequence_example(records, context, lists).operator Nest();
  });
  m.def("encode_base64", [](const Tensor& strings, bool pad) { return encode_base64(strings, {pad}); });
  m.def("decode_base64", decode_base64);
  m.def("serialize_tensor", serialize_tensor);
  m.def("parse_tensor", parse_tensor);
}

// From Python, a feature is its place in Example::Feature and a list.
using ListOfKind = std::pair<size_t, nb::list>;
using Lists = std::map<std::string, ListOfKind>;
using Steps = std::map<std::string, std::vector<ListOfKind>>;

Example::Feature feature_of(const ListOfKind& given) {
  const auto& [kind, values] = given;
  if (kind == 1) return nb::cast<FloatList>(values);
  if (kind == 2) return nb::cast<Int64List>(values);
  BytesList strings;
  for (const nb::handle value : values) strings.push_back(nb::cast<Text>(value).bytes);
  return strings;
}

ListOfKind list_of(const Example::Feature& feature) {
  nb::list values;
  const auto append_all = [&]<class T>(const std::vector<T>& list) {
    for (const T& value : list) values.append(std::conditional_t<std::is_arithmetic_v<T>, T, Text>{value});
  };
  std::visit(append_all, feature);
  return {feature.index(), values};
}

Example example_of(const Lists& lists) {
  Example example;
  for (const auto& [key, list] : lists) example.features.emplace(key, feature_of(list));
  return example;
}

Lists lists_of(const Example& example) {
  Lists lists;
  for (const auto& [key, feature] : example.features) lists.emplace(key, list_of(feature));
  return lists;
}

void bind_examples(nb::module_& m) {
  m.def("serialize_example", [](const Lists& lists) { return Text{example_of(lists).serialize()}; });
  m.def("read_example", [](const Text& record) { return lists_of(Example::parse(record.bytes)); });
  m.def("serialize_sequence_example", [](const Lists& context, const Steps& lists) {
    SequenceExample example{.context = example_of(context)};
    for (const auto& [key, steps] : lists) {
      FeatureList& list = example.feature_lists[key];
      for (const ListOfKind& step : steps) list.push_back(feature_of(step));
    }
    return Text{example.serialize()};
  });
  m.def("read_sequence_example", [](const Text& record) {
    const SequenceExample example = SequenceExample::parse(record.bytes);
    Steps lists;
    for (const auto& [key, steps] : example.feature_lists) {
      std::vector<ListOfKind>& list = lists[key];
      for (const Example::Feature& step : steps) list.push_back(list_of(step));
    }
    return std::pair(lists_of(example.context), lists);
  });
}

// These keep the interpreter's lock, which is what lets only one thread at a time use them.
void bind_record_files(nb::module_& m) {
  nb::enum_<Compression>(m, "Compression")
      .value("NONE", Compression::kNone)
      .value("GZIP", Compression::kGzip)
      .value("ZLIB", Compression::kZlib);
  nb::class_<TFRecordWriter>(m, "TFRecordWriter")
      .def("__init__", [](TFRecordWriter* self, const Text& path,
                          Compression compression) { new (self) TFRecordWriter(path.bytes, {compression}); })
      .def("write", [](TFRecordWriter& self, const Text& record) { self.write(record.bytes); })
      .def("flush", &TFRecordWriter::flush)
      .def("close", &TFRecordWriter::close);
  nb::class_<TFRecordReader>(m, "TFRecordReader")
      .def("__init__",
           [](TFRecordReader* self, const Text& path, std::optional<Compression> compression) {
             new (self) TFRecordReader(path.bytes, compression);
           })
      .def("next", [](TFRecordReader& self) {
        const std::optional<std::string_view> record = self.next();
        return record ? std::optional(nb::bytes(record->data(), record->size())) : std::nullopt;
      });
}

}  // namespace

void bind_parsing(nb::module_& m) {
  bind_specs(m);
  bind_parsers(m);
  bind_examples(m);
  bind_record_files(m);
}

}  // namespace reckon::python
