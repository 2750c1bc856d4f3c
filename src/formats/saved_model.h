// The file saved_model.pb: writing one, and reading what any says about itself.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/graph_def.h"

namespace reckon::tf {

struct TensorInfo {
  std::string name;  ///< Empty for a sparse or ragged tensor.
  DType dtype;       ///< kVoid for one that Reckon lacks.
  Shape shape;
};

struct SignatureDef {
  std::string method_name;
  std::map<std::string, TensorInfo> inputs;
  std::map<std::string, TensorInfo> outputs;
};

struct MetaGraphInfo {
  std::vector<std::string> tags;
  int producer = 0;                ///< The version of the graph's format; TF 2.15 writes 1645.
  std::string tensorflow_version;  ///< Empty if Reckon wrote it.
  std::map<std::string, SignatureDef> signatures;
};

/// Of each graph in a saved_model.pb, of which there is at least one. Throws NotFound, or DataLoss.
std::vector<MetaGraphInfo> read_saved_model(const std::string& path);

// In these, a tensor is "node:0" and an op is "node".

struct VariableDef {
  std::string handle_tensor;
  std::string initializer_op;
  std::string value_tensor;
  bool trainable = false;
};

struct SaverDef {
  std::string filename_tensor;
  std::string save_tensor;
  std::string restore_op;
};

struct AssetFileDef {
  std::string path_tensor;  ///< A loader feeds it the file's path.
  std::string filename;     ///< In the assets folder.
};

/// A graph with the tag "serve".
struct MetaGraphDef {
  GraphDef graph;
  std::map<std::string, SignatureDef> signatures;
  SaverDef saver;
  std::vector<VariableDef> variables;
  std::vector<AssetFileDef> assets;
  std::string main_op;  ///< A loader runs it once, after restoring the variables.
};

/// Throws ResourceExhausted past 2 GiB, which is the most that protobuf reads.
std::string encode_saved_model(const MetaGraphDef& model);

}  // namespace reckon::tf
