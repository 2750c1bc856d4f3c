// Optional parts of Reckon: libreckon_NAME.so, beside the library. Each wraps a third party that is slow to load, so it
// is loaded on first use, and a build may lack it.
#pragma once

#include <string_view>

namespace reckon {

struct OptionalModule {
  std::string_view name;    ///< "parquet".
  std::string_view remedy;  ///< A sentence for the user of a build that lacks it.
  /// Whether libraries that are loaded later see its symbols, as the plug-ins of its third party may need to.
  bool is_global = false;

  [[nodiscard]] bool is_built() const;

  /// The module's `extern "C"` function of that name. The module stays loaded until the process ends. Errors open with
  /// `need`, a clause that says what it is wanted for: Unimplemented if it is not built, and FailedPrecondition if it
  /// does not load.
  ///   kParquet.entry<decltype(reckon_open_parquet)>("reckon_open_parquet", "a.parquet is a Parquet file")
  template <class Function>
  [[nodiscard]] Function* entry(const char* symbol, std::string_view need) const {
    return reinterpret_cast<Function*>(find(symbol, need));
  }

 private:
  [[nodiscard]] void* find(const char* symbol, std::string_view need) const;
};

}  // namespace reckon
