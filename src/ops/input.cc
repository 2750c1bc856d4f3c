#include "ops/input.h"

namespace reckon {
namespace {

struct InputAttr : AttrObject {
  Types types;
  std::shared_ptr<const Preparation> preparation;
};

}  // namespace

const OpDef kGetNext{
    .name = "IteratorGetNext",
    .effect = Effect::kHost,
    .infer = [](const Node& node) { return node.attrs.object<InputAttr>("input").types; },
    .kernel =
        [](KernelArgs& args) {
          auto& values = args.scratch<Values>();
          args.resource<InputStream>(0).next(args.attrs().object<InputAttr>("input").preparation, values);
          for (size_t i = 0; i < values.size(); ++i) std::swap(values[i], args.outputs()[i].value);
        },
};

Tensors get_next(const std::shared_ptr<Resource>& input, const Types& types,
                 std::shared_ptr<const Preparation> preparation) {
  auto attr = std::make_shared<InputAttr>();
  attr->types = types;
  attr->preparation = std::move(preparation);
  return outputs_of(make_node(kGetNext, {}, {{"input", std::move(attr)}}, {input}));
}

}  // namespace reckon
