#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace reckon::cli {

/// Another process of this program. It dies with the object, and with the thread that made it, however that ends.
/// It is outside the terminal's process group, so Ctrl-C reaches the parent alone.
class Child {
 public:
  struct Options {
    std::vector<std::string> arguments;
    std::map<std::string, std::string> variables;  ///< Over the parent's.
    bool shares_output = false;                    ///< Otherwise its standard output is part of its log.
  };

  struct End {
    int code = 0;    ///< As a shell gives it.
    int signal = 0;  ///< The one that killed it, if any did.
  };

  explicit Child(const Options& options);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// To poll for more of its standard error; -1 once that is closed.
  [[nodiscard]] int log_descriptor() const { return log_; }
  /// The whole lines that have come since the last call. It does not wait.
  std::vector<std::string> read_log();

  /// Nothing while it runs.
  std::optional<End> end();
  void send(int signal);

 private:
  pid_t id_ = -1;
  int log_ = -1;
  std::string unfinished_line_;
  std::optional<End> end_;
};

}  // namespace reckon::cli
