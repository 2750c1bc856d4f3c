// The state of an export in TensorFlow: its variables and tables, and the ops with which a loader fills them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/saved_model.h"
#include "saved_model/lowering/builder.h"
#include "saved_model/lowering/lower.h"

namespace reckon::tf {

class Handles {
 public:
  /// Adds all `variables` to the graph that is being built, and a table for each vocabulary that `roots` depend on.
  Handles(const std::map<std::string, Value>& variables, const Assets& assets, const Tensors& roots);

  [[nodiscard]] Output variable(const std::string& name) const;
  /// From each term to its id.
  [[nodiscard]] Output table(const Vocabulary& vocabulary) const { return tables_.at(&vocabulary); }

  /// From each key of a keyed table to its row, by the name of the variable of keys.
  [[nodiscard]] Output index(const std::string& keys) const { return indexes_.at(keys); }

  /// What the graph has to keep for `describe`.
  [[nodiscard]] Outputs roots() const;
  /// Sets all but the graph and the signatures, once the graph is finished.
  void describe(MetaGraphDef& model) const;

 private:
  struct ByTerms {
    bool operator()(const Vocabulary* a, const Vocabulary* b) const;
  };

  struct Stored {
    Output handle;
    Output value;
    Output restore;
    bool trainable = false;
  };

  void add_variables(const std::map<std::string, Value>& variables);
  void visit(const std::vector<NodePtr>& nodes, const Assets& assets);
  Output make_table(const Vocabulary& vocabulary, const Assets& assets);
  Output make_index(const std::string& keys);

  std::map<std::string, Stored> variables_;
  std::map<std::string, Output> indexes_;
  std::map<const Vocabulary*, Output> tables_;
  std::map<const Vocabulary*, Output, ByTerms> tables_by_terms_;
  std::vector<std::pair<Output, std::string>> asset_paths_;
  Outputs table_initializers_;
  Output filename_;
  Output save_;
  Output restore_;
  Output main_op_;
};

}  // namespace reckon::tf
