#pragma once

#include <memory>
#include <string>

#include "base/function_ref.h"
#include "formats/bundle.h"

namespace reckon {

/// Keeps a checkpoint's files open, so that this process can go on reading it after a trainer has deleted it.
class HeldCheckpoint {
 public:
  /// `checkpoint` is what `read_checkpoint` takes.
  explicit HeldCheckpoint(std::string checkpoint);
  ~HeldCheckpoint();
  HeldCheckpoint(const HeldCheckpoint&) = delete;
  HeldCheckpoint& operator=(const HeldCheckpoint&) = delete;

  [[nodiscard]] const std::string& prefix() const { return prefix_; }
  /// As `read_checkpoint`, which goes on to another of the folder only if this one is damaged.
  std::string read(FunctionRef<void(const std::string& prefix)> read) const;

  /// Null unless somebody holds it.
  static std::shared_ptr<const BundleReader> find(const std::string& prefix);

 private:
  std::string given_;
  std::string prefix_;
  std::shared_ptr<const BundleReader> bundle_;
};

/// From the disk or, if it has been deleted, from whoever holds it.
std::shared_ptr<const BundleReader> open_checkpoint(const std::string& prefix);

}  // namespace reckon
