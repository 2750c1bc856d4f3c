#pragma once

#include <condition_variable>
#include <mutex>
#include <string>

#include "serve/http/listener.h"
#include "serve/http/protocol.h"
#include "serve/monitoring.h"
#include "serve/versions.h"

namespace reckon::serve {

/// TF Serving's REST API for one model, with routes for health and metrics.
class Routes : public Service {
 public:
  Routes(std::string name, const Versions& versions, const Listener& listener);

  Reply answer(Request request) override;
  Reply refuse(int status, std::string_view reason) override;

 private:
  /// A lock that several may hold.
  class Lane {
   public:
    explicit Lane(int width) : free_(width) {}
    void lock();
    void unlock();

   private:
    std::mutex mutex_;
    std::condition_variable freed_;
    int free_;  // Guarded by mutex_.
  };
  struct Target;

  Reply route(Request request);
  Reply call_model(const Target& target, std::string body);
  [[nodiscard]] std::shared_ptr<const ServedVersion> find_version(const Target& target) const;

  std::string name_;
  const Versions& versions_;
  const Listener& listener_;
  Metrics metrics_;
  // They bound how many calls compute at once, and so their memory, without a small one waiting for a large one.
  Lane small_calls_;
  Lane large_calls_;
};

}  // namespace reckon::serve
