// reckon/ops/strings.h and lookup.h.
#include "reckon/ops/strings.h"

#include "casters.h"
#include "reckon/ops/lookup.h"

namespace reckon::python {
namespace {

void bind_text(nb::module_& m) {
  nb::enum_<StringUnit>(m, "StringUnit").value("BYTE", StringUnit::kByte).value("UTF8_CHAR", StringUnit::kUtf8Char);
  m.def("string_split", [](const Tensor& strings, const Text& delimiters, bool skip_empty) {
    return string_split(strings, delimiters.bytes, {skip_empty});
  });
  m.def("string_split_v2", [](const Tensor& strings, const Text& separator, int64_t maxsplit) {
    return string_split_v2(strings, separator.bytes, {maxsplit});
  });
  m.def("string_join", [](const Tensors& parts, const Text& separator) { return string_join(parts, separator.bytes); });
  m.def("join_rows", [](const RaggedTensor& rows, const Text& separator) { return join_rows(rows, separator.bytes); });
  m.def("string_length", string_length);
  m.def("substr", substr);
  m.def("substr_each", substr_each);
  m.def("lower", lower);
  m.def("upper", upper);
  m.def("strip", strip);
  m.def("regex_replace", [](const Tensor& strings, const Text& pattern, const Text& rewrite, bool replace_global) {
    return regex_replace(strings, pattern.bytes, rewrite.bytes, {replace_global});
  });
  m.def("regex_full_match",
        [](const Tensor& strings, const Text& pattern) { return regex_full_match(strings, pattern.bytes); });
  m.def("string_to_number", string_to_number);
  m.def("as_string", [](const Tensor& x, int precision, bool scientific, bool shortest, int width, std::string fill) {
    return as_string(x, {precision, scientific, shortest, width, std::move(fill)});
  });
  m.def("string_to_hash_bucket", string_to_hash_bucket);
  m.def("string_to_hash_bucket_fast", string_to_hash_bucket_fast);
  m.def("cross_hashed", [](const std::vector<RaggedTensor>& keys, int64_t num_buckets, uint64_t hash_key) {
    return cross_hashed(keys, {num_buckets, hash_key});
  });
}

template <class Table, class Second>
void bind_table(nb::module_& m, const char* name) {
  nb::class_<Table>(m, name)
      .def(nb::init<const KeyValueTensorInitializer&, Second>())
      .def(nb::init<const TextFileInitializer&, Second>())
      .def("lookup", [](const Table& self, const Tensor& keys) { return self.lookup(keys); })
      .def("size", &Table::size);
}

}  // namespace

void bind_strings(nb::module_& m) {
  bind_text(m);
  nb::class_<KeyValueTensorInitializer>(m, "KeyValueTensorInitializer").def(nb::init<Tensor, Tensor>());
  nb::class_<TextFileInitializer>(m, "TextFileInitializer")
      .def(nb::init<std::string, DType, int64_t, DType, int64_t, std::optional<int64_t>, std::string, int64_t>());
  bind_table<StaticHashTable, const Tensor&>(m, "StaticHashTable");
  bind_table<StaticVocabularyTable, int64_t>(m, "StaticVocabularyTable");
}

}  // namespace reckon::python
