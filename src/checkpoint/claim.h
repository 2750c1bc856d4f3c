#pragma once

#include <string>

namespace reckon {

/// A trainer's hold on a model folder, since two would delete each other's checkpoints. It is a lock on a file there
/// that names the holder. The lock ends with the object or the process, so a file that a kill leaves binds nobody.
class FolderClaim {
 public:
  /// Takes the folder if it exists. Throws FailedPrecondition, naming the trainer that has it.
  explicit FolderClaim(std::string folder);
  ~FolderClaim();
  FolderClaim(const FolderClaim&) = delete;
  FolderClaim& operator=(const FolderClaim&) = delete;

  /// Makes and takes a folder that did not exist. Also throws if another trainer has come and gone since.
  void create();

  /// Throws as the constructor does.
  [[noreturn]] void refuse() const;

 private:
  void take();

  std::string folder_;
  std::string path_;
  bool is_taken_ = false;
  int descriptor_ = -1;  // None in a folder that cannot be written to, where a second trainer can do no harm.
};

}  // namespace reckon
