#pragma once

#include "graph/node.h"

namespace reckon {

/// Hears of each op that runs eagerly on its thread, between `start` and `stop`. A gradient tape is one.
class Recorder {
 public:
  Recorder() = default;
  virtual ~Recorder() { stop(); }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  void start();
  /// Says whether it was listening.
  bool stop();

  static void announce(const NodePtr& node, const NodePtr& results);

 private:
  /// `results` is the constant that came of running `node`.
  virtual void record(const NodePtr& node, const NodePtr& results) = 0;
};

}  // namespace reckon
