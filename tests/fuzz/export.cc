// An export's own graph. It gets its checksums and the samples' variables, and if it loads, each signature is run.
#include "base/files.h"
#include "formats/bundle.h"
#include "formats/proto/graph.pb.h"
#include "formats/tfrecord.h"
#include "fuzz/graphs.h"
#include "saved_model/folder.h"
#include "saved_model/loaded_export.h"
#include "support/scratch.h"

namespace reckon::fuzz {
namespace {

struct ExportFolder : Scratch {
  ExportFolder() {
    make_folder(parent_folder(path(kVariablesPrefix)));
    write_bundle(path(kVariablesPrefix), sample_graphs().variables);
  }
};

// A graph is a program, which may rightly loop for ever, or print.
std::string tamed(std::string_view bytes) {
  proto::own::Graph graph;
  if (!graph.ParseFromString(bytes)) return std::string(bytes);
  for (auto& node : *graph.mutable_nodes()) {
    for (auto& attr : *node.mutable_attrs()) {
      if (attr.name() == "maximum_iterations" && attr.integer() > 4) attr.set_integer(4);
      if (attr.name() == "first_n" && attr.has_integer()) attr.set_integer(0);
    }
  }
  return graph.SerializeAsString();
}

// Nothing if it would be large.
std::optional<Value> input_for(const std::string& name, const TensorInfo& info, int64_t open_size) {
  constexpr int64_t kMostElements = 1 << 17;
  Shape shape = info.shape.has_rank() ? Shape() : Shape{open_size};
  for (const int64_t size : info.shape.dims()) shape.push_back(size == Shape::kUnknown ? open_size : size);
  if (shape.num_elements() > kMostElements) return std::nullopt;
  Value value(info.dtype, shape);
  if (info.dtype == DType::kString) {
    for (int64_t i = 0; i < value.size(); ++i) value.append_string(sample_text(name, i));
    return value;
  }
  visit_type(info.dtype, [&]<class T>(T) {
    for (int64_t i = 0; T& element : value.mutable_data<T>()) element = static_cast<T>(i++ % 2);
  });
  return value;
}

void call(const LoadedExport& model, const std::string& key, int64_t open_size) {
  const SignatureDef& signature = model.signature(key).second;
  Values inputs, outputs;
  for (const auto& [name, info] : signature.inputs) {
    const std::optional<Value> input = input_for(name, info, open_size);
    if (!input) return;
    inputs.push_back(*input);
  }
  model.run(key, inputs, outputs);
  for (auto output = outputs.begin(); const auto& [name, info] : signature.outputs) {
    require(output->dtype() == info.dtype && output->shape().is_compatible_with(info.shape),
            "an output is as its signature says");
    ++output;
  }
}

void load_and_run(std::string_view graph) {
  static const ExportFolder folder;
  std::string records;
  append_tfrecord(records, "reckon.graph 1");
  append_tfrecord(records, tamed(graph));
  folder.write(kOwnGraphFile, records);
  const LoadedExport model(folder.path());
  for (const auto& [key, signature] : model.signatures()) {
    for (const int64_t open_size : {0, 3}) {
      try {
        call(model, key, open_size);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a sound graph may need other sizes.
      }
    }
    call(model, key, 2);
  }
}

}  // namespace

const Target kExport{"export", [] { return sample_graphs().graphs; }, load_and_run, mutate_graph};

}  // namespace reckon::fuzz
