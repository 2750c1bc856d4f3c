// The two ways to read a dataset. Each stage is in a file of its own.
#include "reckon/data/dataset.h"

#include "data/read_ahead.h"
#include "graph/graph_state.h"

namespace reckon {

Nest Dataset::get_next() const {
  GraphState& graph = require_graph("Dataset::get_next");
  const auto resource = std::make_shared<DatasetResource>(graph.resource_names.claim("Iterator"), stage_);
  graph.resources.push_back(resource);
  return stage_->structure().with_tensors(reckon::get_next(resource, stage_->types()));
}

NestIterator Dataset::begin() const {
  struct Iteration {
    StagePtr stage;
    std::unique_ptr<Cursor> cursor = stage->open();
    Record record;
  };
  const auto state = std::make_shared<Iteration>(Iteration{.stage = stage_});
  state->cursor->rewind({fresh_seed()});
  return NestIterator([state]() -> std::optional<Nest> {
    if (!state->cursor->next(state->record)) return std::nullopt;
    return state->stage->structure().with_tensors(to_tensors(state->record.values(state->stage->types())));
  });
}

}  // namespace reckon
