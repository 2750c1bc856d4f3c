#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <mutex>
#include <utility>

#include "base/messages.h"
#include "grpc/ends.h"
#include "grpc/security.h"
#include "grpc/stream.h"

namespace reckon::distribute {
namespace {

// A connection that is silent for a second is pinged, and given up if that brings no answer. So after a partition it
// is a new connection that tries the way, and not TCP's ever rarer retransmissions.
constexpr std::pair<const char*, int> kChannelArguments[] = {
    {GRPC_ARG_KEEPALIVE_TIME_MS, 1000},
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 3000},
    {"grpc.http2.ping_timeout_ms", 3000},
    {GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 1000},  // In truth, how long an attempt to connect may take.
    {GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1},
    {GRPC_ARG_ENABLE_HTTP_PROXY, 0},
    {GRPC_ARG_ENABLE_RETRIES, 0},
    {GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1},
};

// A read is always pending, so that a stream which ended while it was idle is noticed.
class CallerStream {
 public:
  CallerStream(std::shared_ptr<grpc::Channel> connection, const std::string& token)
      : connection_(std::move(connection)) {
    if (!token.empty()) context_.AddMetadata(kTokenKey, token);
    context_.set_initial_metadata_corked(true);  // It leaves with the first request.
    stream_ = grpc::GenericStub(connection_).PrepareCall(&context_, kMethod, operations_.queue());
    stream_->StartCall(nullptr);
  }

  ~CallerStream() {
    context_.TryCancel();
    operations_.wait(write_);
    operations_.wait(read_);
  }

  [[nodiscard]] const std::shared_ptr<grpc::Channel>& connection() const { return connection_; }

  bool is_open() { return !operations_.wait(read_, gpr_inf_past(GPR_CLOCK_MONOTONIC)); }

  void send(std::string request) {
    stream_->Write(to_buffer(std::move(request)), write_.start());
    if (!read_.is_pending) stream_->Read(&reply_, read_.start());
  }

  // The stream is of no more use unless the status is OK.
  grpc::Status receive(std::string& reply, gpr_timespec deadline) {
    if (!operations_.wait(read_, deadline)) return {grpc::DEADLINE_EXCEEDED, ""};
    if (!read_.succeeded) return finish();
    if (!operations_.wait(write_, deadline)) return {grpc::DEADLINE_EXCEEDED, ""};
    reply = take_bytes(reply_);
    stream_->Read(&reply_, read_.start());
    return grpc::Status::OK;
  }

 private:
  grpc::Status finish() {
    grpc::Status status;
    Operation finishing;
    stream_->Finish(&status, finishing.start());
    operations_.wait(finishing);
    return status.ok() ? grpc::Status(grpc::UNAVAILABLE, "It ended the call") : status;
  }

  std::shared_ptr<grpc::Channel> connection_;
  Operations operations_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  Operation write_;
  Operation read_;
  grpc::ByteBuffer reply_;
};

// gRPC wraps the cause in an account of its attempts.
std::string cause_of(const grpc::Status& status) {
  std::string cause = status.error_message();
  for (const std::string_view wrapping : {"last error: ", "UNKNOWN: ", "UNAVAILABLE: ", "remote host: "}) {
    if (const size_t at = cause.rfind(wrapping); at != std::string::npos) cause.erase(0, at + wrapping.size());
  }
  return cause;
}

// What a channel and its calls share, so that either may outlive the other.
class Route {
 public:
  Route(std::string address, const Security& security)
      : address_(std::move(address)), token_(security.token), credentials_(channel_credentials(security)) {}

  std::unique_ptr<CallerStream> take_stream() {
    const std::scoped_lock lock(mutex_);
    while (!idle_.empty()) {
      std::unique_ptr<CallerStream> stream = std::move(idle_.back());
      idle_.pop_back();
      if (stream->is_open()) return stream;
      connection_ = nullptr;
    }
    if (!connection_) {
      grpc::ChannelArguments arguments;
      for (const auto& [name, value] : kCommonArguments) arguments.SetInt(name, value);
      for (const auto& [name, value] : kChannelArguments) arguments.SetInt(name, value);
      connection_ = grpc::CreateCustomChannel("dns:///" + address_, credentials_, arguments);
    }
    return std::make_unique<CallerStream>(connection_, token_);
  }

  // After a failure the next call connects afresh. gRPC would back off instead, for minutes if a name does not resolve.
  std::string await_reply(std::unique_ptr<CallerStream> stream, gpr_timespec deadline, Seconds timeout) {
    std::string reply;
    const grpc::Status status = stream->receive(reply, deadline);
    const std::scoped_lock lock(mutex_);
    const bool is_current = stream->connection() == connection_;
    if (status.ok()) {
      if (is_current) idle_.push_back(std::move(stream));
      return reply;
    }
    if (is_current) {
      connection_ = nullptr;
      idle_.clear();
    }
    raise(status, timeout);
  }

 private:
  [[noreturn]] void raise(const grpc::Status& status, Seconds timeout) const {
    const std::string cause = cause_of(status);
    const auto mentions = [&](std::string_view text) { return cause.find(text) != std::string::npos; };
    if (status.error_code() == grpc::UNAUTHENTICATED) {
      fail<FailedPrecondition>("{} refuses this task's token. Give all tasks the same RECKON_CLUSTER_TOKEN.", address_);
    }
    if (status.error_code() == grpc::RESOURCE_EXHAUSTED && mentions("larger than max")) {
      fail<ResourceExhausted>("A reply from {} is too large to be sent ({}).", address_, cause);
    }
    if (status.error_code() == grpc::UNIMPLEMENTED) {
      fail<FailedPrecondition>("What listens on {} is not a task of Reckon. Check TF_CONFIG's addresses.", address_);
    }
    if (mentions("certificate verify failed") || mentions("alert ") || mentions("wrong version number")) {
      fail<FailedPrecondition>("TLS with {} failed. All tasks need a certificate that one authority has signed. ({})",
                               address_, cause);
    }
    if (status.error_code() == grpc::DEADLINE_EXCEEDED) {
      fail<Unreachable>("{} did not reply within {:g} s", address_, timeout.count());
    }
    // A listener says nothing to a caller whose TLS it does not accept.
    const bool was_turned_away = status.error_message().starts_with("failed to connect") &&
                                 (mentions("closed") || mentions("reset") || mentions("end of"));
    fail<Unreachable>("{} cannot be reached ({}{})", address_, cause,
                      was_turned_away ? "; if it uses TLS, this task needs a certificate that it trusts" : "");
  }

  const std::string address_;
  const std::string token_;
  const std::shared_ptr<grpc::ChannelCredentials> credentials_;
  std::mutex mutex_;  // Guards the rest.
  std::shared_ptr<grpc::Channel> connection_;
  std::vector<std::unique_ptr<CallerStream>> idle_;
};

class GrpcChannel : public Channel {
 public:
  GrpcChannel(const std::string& address, const Security& security)
      : route_(std::make_shared<Route>(address, security)) {}

  std::future<std::string> call(std::string request, Seconds timeout) override {
    if (request.size() > kLargestMessage) {
      fail<ResourceExhausted>("A message of {} is more than the {} that tasks can send each other.",
                              format_bytes(static_cast<double>(request.size())), format_bytes(kLargestMessage));
    }
    const gpr_timespec deadline = deadline_after(timeout);
    std::unique_ptr<CallerStream> stream = route_->take_stream();
    stream->send(std::move(request));
    return std::async(std::launch::deferred, &Route::await_reply, route_, std::move(stream), deadline, timeout);
  }

 private:
  std::shared_ptr<Route> route_;
};

}  // namespace

std::unique_ptr<Channel> make_channel(const std::string& address, const Security& security) {
  return std::make_unique<GrpcChannel>(address, security);
}

}  // namespace reckon::distribute
