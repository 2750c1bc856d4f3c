#include "reckon/data/session_iterator.h"

#include <algorithm>

#include "base/fingerprint.h"
#include "data/late.h"
#include "data/read_ahead.h"
#include "graph/graph_state.h"
#include "ops/graph_seed.h"

namespace reckon {
namespace {

class RestartableStream : public InputStream {
 public:
  RestartableStream(uint64_t seed, uint64_t session_seed, std::optional<uint64_t> graph_seed)
      : seed_(seed), session_seed_(session_seed), graph_seed_(graph_seed) {}

  void start(const StagePtr& stage) {
    stream_.reset();
    stream_ = std::make_unique<ReadAhead>(stage, RandomStream(seed_).bits(starts_++), session_seed_, graph_seed_);
  }

  void next(const std::shared_ptr<const Preparation>& preparation, Values& out) override {
    if (!stream_) fail<FailedPrecondition>("The iterator has not been initialized. Run its initializer first.");
    stream_->next(preparation, out);
  }

 private:
  uint64_t seed_;
  uint64_t session_seed_;
  std::optional<uint64_t> graph_seed_;
  uint64_t starts_ = 0;
  std::unique_ptr<ReadAhead> stream_;
};

class RestartableResource : public Resource {
 public:
  using Resource::Resource;

  [[nodiscard]] std::unique_ptr<ResourceState> make_state(uint64_t session_seed) const override {
    const uint64_t seed = RandomStream(seed_.value_or(session_seed)).bits(fingerprint64(name()));
    return std::make_unique<RestartableStream>(seed, session_seed, seed_);
  }

 private:
  std::optional<uint64_t> seed_ = graph_seed();
};

// The iterators whose handles a session has given out.
struct Directory : ResourceState {
  struct Entry {
    InputStream* stream = nullptr;
    Nest structure;
  };
  std::map<std::string, Entry, std::less<>> by_handle;
};

struct DirectoryResource : Resource {
  DirectoryResource() : Resource("IteratorHandles") {}
  [[nodiscard]] std::unique_ptr<ResourceState> make_state(uint64_t) const override {
    return std::make_unique<Directory>();
  }
};

const std::shared_ptr<Resource>& directory() {
  static const std::shared_ptr<Resource> resource = std::make_shared<DirectoryResource>();
  return resource;
}

struct IteratorAttr : AttrObject {
  Nest structure;
  StagePtr stage;  // Only an initializer has one.
};

Attrs iterator_attrs(const Nest& structure, StagePtr stage = nullptr) {
  auto attr = std::make_shared<IteratorAttr>();
  attr->structure = structure;
  attr->stage = std::move(stage);
  return {{"iterator", std::move(attr)}};
}

const IteratorAttr& iterator_of(const Node& node) { return node.attrs.object<IteratorAttr>("iterator"); }

// The inputs are the dataset's deferred arguments.
const OpDef kMakeIterator{
    .name = "MakeIterator",
    .effect = Effect::kHost,
    .infer = [](const Node&) { return Types(1); },
    .kernel =
        [](KernelArgs& args) {
          Values arguments(args.num_inputs());
          for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = args.input(i);
          args.resource<RestartableStream>(0).start(with_values(iterator_of(args.node()).stage, arguments));
        },
};

const OpDef kIteratorToStringHandle{
    .name = "IteratorToStringHandle",
    .effect = Effect::kHost,
    .infer = [](const Node&) { return Types{{DType::kString, Shape()}}; },
    .kernel =
        [](KernelArgs& args) {
          const std::string& handle = args.node().resources[0]->name();
          args.resource<Directory>(1).by_handle[handle] = {&args.resource<InputStream>(0),
                                                           iterator_of(args.node()).structure};
          args.output(0, {}).append_string(handle);
        },
};

void read_by_handle(KernelArgs& args) {
  const auto& known = args.resource<Directory>(0).by_handle;
  const auto found = args.input(0).size() == 1 ? known.find(args.input(0).string(0)) : known.end();
  if (found == known.end()) {
    args.node().reject("{} is no iterator's handle. Feed what this session gave for string_handle().", args.input(0));
  }
  expect_fit(found->second.structure, iterator_of(args.node()).structure, "The iterator of that handle");
  auto& values = args.scratch<Values>();
  found->second.stream->next(nullptr, values);
  for (size_t i = 0; i < values.size(); ++i) {
    const Shape& declared = args.node().types[i].shape;
    if (!values[i].shape().is_compatible_with(declared)) {
      args.node().reject("a tensor of the element has shape {}, and is declared as {}.", values[i].shape(), declared);
    }
    std::swap(values[i], args.outputs()[i].value);
  }
}

Types element_types(const Nest& structure) {
  const Tensors tensors = structure.flatten();
  if (tensors.empty()) fail("An iterator's element needs at least one tensor.");
  Types types(tensors.size());
  std::ranges::transform(tensors, types.begin(), &Tensor::type);
  return types;
}

const OpDef kGetNextByHandle{
    .name = "IteratorGetNextByHandle",
    .effect = Effect::kHost,
    .infer = [](const Node& node) { return element_types(iterator_of(node).structure); },
    .kernel = read_by_handle,
};

// Later ops trust the static shapes, so a size that only the iterator knows is checked for each element.
Dataset as_declared(const Dataset& dataset, const Nest& structure) {
  expect_fit(dataset.element_spec(), structure, "The iterator's dataset");
  const Tensors declared = structure.flatten();
  const auto is_sure = [](const TensorType& type, const Tensor& spec) {
    return !spec.shape().has_rank() ||
           std::ranges::equal(type.shape.dims(), spec.shape().dims(),
                              [](int64_t size, int64_t wanted) { return wanted == Shape::kUnknown || size == wanted; });
  };
  if (std::ranges::equal(dataset.stage()->types(), declared, is_sure)) return dataset;
  return dataset.host_map([](const Nest& element) { return element; }, structure);
}

}  // namespace

SessionIterator SessionIterator::one_shot(const Dataset& dataset) {
  GraphState& graph = require_graph("A SessionIterator");
  const auto resource = std::make_shared<DatasetResource>(graph.resource_names.claim("Iterator"),
                                                          self_contained(dataset.stage()), graph_seed());
  graph.resources.push_back(resource);
  return {dataset.element_spec(), resource};
}

SessionIterator SessionIterator::from_structure(const Nest& element_spec) {
  return {element_spec,
          std::make_shared<RestartableResource>(require_graph("A SessionIterator").resource_names.claim("Iterator"))};
}

SessionIterator SessionIterator::from_string_handle(const Tensor& handle, const Nest& element_spec) {
  require_graph("A SessionIterator");
  if (handle.dtype() != DType::kString) fail("An iterator's handle is a string, not {}.", handle.dtype());
  return {element_spec, directory(), handle};
}

Tensor SessionIterator::make_initializer(const Dataset& dataset) const {
  if (dynamic_cast<const RestartableResource*>(resource_.get()) == nullptr) {
    fail("This iterator has no initializer. For one that has, use from_structure.");
  }
  const StagePtr stage = as_declared(dataset, structure_).stage();
  return make_op(kMakeIterator, stage->deferred(), iterator_attrs(structure_, stage), {resource_});
}

Tensor SessionIterator::string_handle() const {
  if (handle_.defined()) return handle_;
  return make_op(kIteratorToStringHandle, {}, iterator_attrs(structure_), {resource_, directory()});
}

Nest SessionIterator::get_next() const {
  if (!handle_.defined()) return structure_.with_tensors(reckon::get_next(resource_, element_types(structure_)));
  return structure_.with_tensors(
      outputs_of(make_node(kGetNextByHandle, {handle_}, iterator_attrs(structure_), {resource_})));
}

}  // namespace reckon
