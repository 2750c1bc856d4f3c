#include "data/late.h"

#include <algorithm>

#include "data/wrapping_cursor.h"
#include "graph/eager_seed.h"
#include "graph/function.h"
#include "graph/traversal.h"
#include "reckon/data/session_iterator.h"
#include "reckon/data/transformations.h"
#include "reckon/graph/graph.h"
#include "runtime/plan.h"

namespace reckon {
namespace {

class OnDemandStage : public Stage {
 public:
  explicit OnDemandStage(const StagePtr& input) : Stage(input->structure(), input->deferred()), input_(input) {}
  [[nodiscard]] std::unique_ptr<Cursor> open() const override { return input_->open(); }
  [[nodiscard]] int64_t batch_size() const override { return input_->batch_size(); }

 private:
  StagePtr input_;
};

class BoundCursor : public ForwardingCursor {
 public:
  BoundCursor(const Stage& input, std::shared_ptr<const Bindings> bindings)
      : ForwardingCursor(input), stage_(input), bindings_(std::move(bindings)) {}

  void rewind(const Pass& pass) override {
    if (!bindings_) {
      ResourceStore no_resources(pass.run_seed);
      Values values;
      Plan(Program(stage_.deferred(), {}), no_resources).run({}, values);
      bindings_ = bind_deferred(stage_, values);
    }
    Pass own = pass;
    own.bindings = bindings_;
    input_->rewind(own);
  }

 private:
  const Stage& stage_;
  std::shared_ptr<const Bindings> bindings_;
};

// Unlike a derived stage, it does not pass on its input's deferred arguments.
class BoundStage : public Stage {
 public:
  BoundStage(const StagePtr& input, std::shared_ptr<const Bindings> bindings)
      : Stage(input->structure()), input_(input), bindings_(std::move(bindings)) {}
  [[nodiscard]] std::unique_ptr<Cursor> open() const override {
    return std::make_unique<BoundCursor>(*input_, bindings_);
  }
  [[nodiscard]] int64_t batch_size() const override { return input_->batch_size(); }

 private:
  StagePtr input_;
  std::shared_ptr<const Bindings> bindings_;
};

StagePtr bound(const StagePtr& stage, std::shared_ptr<const Bindings> bindings) {
  if (stage->deferred().empty()) return stage;
  const Dataset dataset(std::make_shared<BoundStage>(stage, std::move(bindings)));
  return (is_on_demand(*stage) ? on_demand(dataset) : dataset).stage();
}

struct CountSettings {
  Argument count;
  std::function<Dataset(int64_t)> make;
};

int64_t count_in(const Value& value) {
  if (value.size() != 1) fail("A dataset's count or size must be one integer, not {}.", value);
  return value.number<int64_t>();
}

class CountedCursor : public Cursor {
 public:
  CountedCursor(const Stage&, const CountSettings& settings) : settings_(settings) {}

  void rewind(const Pass& pass) override {
    const int64_t count = count_in(settings_.count.in(pass));
    if (made_.size() == kMostKept) made_.clear();
    current_ = &made_[count];
    if (!current_->cursor) {
      const EagerScope eager;
      current_->stage = settings_.make(count).stage();
      current_->cursor = current_->stage->open();
    }
    current_->cursor->rewind(pass);
  }

  bool next(Record& out) override {
    if (!current_->cursor->next(out)) return false;
    out.values(current_->stage->types());  // How it is packed depends on the static shapes, which may differ.
    return true;
  }

  void save(Position& out) const override { current_->cursor->save(out); }
  void restore(PositionReader& position) override { current_->cursor->restore(position); }

 private:
  static constexpr size_t kMostKept = 64;

  struct Made {
    StagePtr stage;
    std::unique_ptr<Cursor> cursor;
  };

  const CountSettings& settings_;
  std::map<int64_t, Made> made_;
  Made* current_ = nullptr;
};

// The inputs are the stage's deferred arguments.
struct LastElementAttr : AttrObject {
  LastElementAttr(StagePtr read, bool only) : stage(std::move(read)), is_only(only) {}

  StagePtr stage;
  bool is_only;
};

void read_to_the_end(KernelArgs& args) {
  const auto& attr = args.attrs().object<LastElementAttr>("dataset");
  Values arguments(args.num_inputs());
  for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = args.input(i);
  const bool is_eager = args.node().name.empty();
  const std::unique_ptr<Cursor> cursor = attr.stage->open();
  cursor->rewind({.seed = is_eager ? draw_eager_seed() : RandomStream(args.seed().session).bits(args.seed().run),
                  .run_seed = args.seed().session,
                  .is_eager = is_eager,
                  .bindings = bind_deferred(*attr.stage, arguments)});
  Record last;
  if (!cursor->next(last)) args.node().reject("the dataset is empty.");
  for (Record later; cursor->next(later); std::swap(last, later)) {
    if (attr.is_only) args.node().reject("the dataset has more than one element. Batch them, or use take(1).");
  }
  const Values& values = last.values(attr.stage->types());
  for (size_t i = 0; i < values.size(); ++i) args.forward(i, values[i]);
}

const OpDef kLastElement{
    .name = "DatasetToSingleElement",
    .effect = Effect::kHost,
    .infer = [](const Node& node) { return node.attrs.object<LastElementAttr>("dataset").stage->types(); },
    .kernel = read_to_the_end,
};

Nest last_of(const StagePtr& stage, bool is_only) {
  const auto attr = std::make_shared<LastElementAttr>(stage, is_only);
  return stage->structure().with_tensors(outputs_of(make_node(kLastElement, stage->deferred(), {{"dataset", attr}})));
}

}  // namespace

std::shared_ptr<const Bindings> bind_deferred(const Stage& stage, const Values& values) {
  auto bindings = std::make_shared<Bindings>();
  for (size_t i = 0; i < values.size(); ++i) (*bindings)[id_of(stage.deferred()[i])] = values[i];
  return bindings;
}

StagePtr with_values(const StagePtr& stage, const Values& values) {
  return bound(stage, bind_deferred(*stage, values));
}

StagePtr self_contained(const StagePtr& stage) {
  for (const NodePtr& node : ancestors(stage->deferred())) {
    if (!node->is(kPlaceholder) && node->resources.empty()) continue;
    fail("This dataset depends on {}, so a one-shot iterator cannot read it. Use one that has an initializer.",
         quote(node->resources.empty() ? node->name : node->resources[0]->name()));
  }
  return bound(stage, nullptr);
}

bool is_on_demand(const Stage& stage) { return dynamic_cast<const OnDemandStage*>(&stage) != nullptr; }

Dataset on_demand(const Dataset& input) { return Dataset(std::make_shared<OnDemandStage>(input.stage())); }

LateArguments::LateArguments() : scope_(std::make_shared<Argument::Deferral>()) {}

Dataset with_count(const Tensor& count, const std::function<Dataset(int64_t)>& make,
                   const std::vector<int64_t>& examples) {
  if (!is_integer(count.dtype())) fail("A dataset's count or size must be an integer, not {}.", count.dtype());
  const Argument argument(count, "A dataset's count or size");
  if (!argument.is_deferred()) return make(count_in(argument.in({})));
  if (examples.empty()) fail("with_count needs at least one example.");

  Dataset all = make(examples[0]);
  Tensors deferred = all.stage()->deferred();
  deferred.push_back(count);
  for (size_t i = 1; i < examples.size(); ++i) all = all.concatenate(make(examples[i]));
  return make_dataset<CountedCursor>("count from a tensor", all.element_spec(), CountSettings{argument, make},
                                     std::move(deferred));
}

Nest last_element(const Dataset& dataset) { return last_of(dataset.stage(), /*is_only=*/false); }

Nest get_single_element(const Dataset& dataset) { return last_of(dataset.stage(), /*is_only=*/true); }

}  // namespace reckon
