#pragma once

#include <vector>

#include "ops/strided.h"
#include "runtime/loops/fused_loop.h"

namespace reckon {

/// A loop's body for inputs of given shapes: a list of tile kernels, which is run for each few rows. What is not a
/// result stays in registers, the size of a tile. The rows are shared among tasks in a way that only the shapes decide.
class TiledLoop {
 public:
  /// False if the members' shapes do not make one loop.
  [[nodiscard]] bool lay_out(const LoopBody& body, const KernelArgs& args);
  void run(KernelArgs& args);

 private:
  friend class LoopLayout;

  /// Where the tiles of a value lie.
  struct Place {
    enum Kind { kInput, kResult, kConstant, kRegister };

    Kind kind = kRegister;
    size_t index = 0;     ///< Of the input or result. For a constant, the input that it repeats.
    int64_t per_row = 0;  ///< How far it moves with each row.
    int64_t offset = 0;   ///< Among the constants or the registers.
    int64_t length = 0;   ///< Of a constant.
    int64_t mask = -1;
    size_t last_use = 0;
    float* data = nullptr;  ///< In this run, unless it is a register.
  };

  struct Instruction {
    kernels::TileKernel kernel = nullptr;  ///< Without one, it reads gathers_[operands[0]].
    std::array<size_t, 3> operands{};
    size_t out = 0;
    int64_t cols = 0;
    bool may_overwrite = false;  ///< Whether `out` can take an operand's register.
  };

  /// An input that is broadcast in a way that has no quicker form, or is of booleans.
  struct Gather {
    size_t input;
    Shape shape;
    StridedView view;

    template <class T>
    void read(const T* from, int64_t first_row, int64_t rows, float* out) const;
  };

  /// Tiles are added up in a register, which each task folds into its own partial sums.
  struct ColumnSum {
    size_t accumulator;
    size_t result;
  };

  void fill_constant(const Value& input, Place& place);
  void run_task(const KernelArgs& args, int64_t task);
  static void add_rows(const float* rows, int64_t count, int64_t cols, float* sums);

  int64_t rows_ = 0;
  int64_t cols_ = 0;
  int64_t rows_per_tile_ = 0;
  int64_t rows_per_task_ = 0;
  int64_t register_floats_ = 0;
  std::vector<Shape> result_shapes_;
  std::vector<Place> places_;
  std::vector<Instruction> instructions_;
  std::vector<Gather> gathers_;
  std::vector<ColumnSum> column_sums_;
  Value constants_;
  std::vector<float> partial_sums_;  // [column sum, task, column]
};

}  // namespace reckon
