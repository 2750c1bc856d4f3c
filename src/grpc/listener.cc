#include <grpcpp/alarm.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "base/machine.h"
#include "base/messages.h"
#include "grpc/ends.h"
#include "grpc/security.h"
#include "grpc/stream.h"

namespace reckon::distribute {
namespace {

constexpr Seconds kTimeForLastReplies{3};

constexpr std::pair<const char*, int> kServerArguments[] = {
    {GRPC_ARG_ALLOW_REUSEPORT, 0},
    // Callers ping often. The server's own pings free the threads of those that vanished.
    {GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0},
    {GRPC_ARG_KEEPALIVE_TIME_MS, 30'000},
    {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 20'000},
};

// gRPC checks a message's size only when it holds all of it, unpacked. So it is told to take no packed ones, and to
// drop streams before they fill the memory. Half is left, since each request is copied once.
void limit_memory(grpc::ServerBuilder& builder) {
  constexpr int64_t kLeastQuota = 64 << 20;
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(std::max(usable_memory() / 2, kLeastQuota)));
  for (const auto packing : {GRPC_COMPRESS_DEFLATE, GRPC_COMPRESS_GZIP}) {
    builder.SetCompressionAlgorithmSupportStatus(packing, false);
  }
}

// It has a thread of its own, so a handler that blocks holds up nobody else.
class ServedStream {
 public:
  ServedStream(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& arrivals) {
    alarm_.Set(operations_.queue(), gpr_inf_future(GPR_CLOCK_MONOTONIC), staying_.start());
    service.RequestCall(&context_, &stream_, operations_.queue(), &arrivals, this);
  }

  ~ServedStream() {
    close();
    if (thread_.joinable()) thread_.join();
    operations_.wait(staying_);
  }

  // Once a caller has opened it. A stranger gets no thread.
  void start(const std::string& token, const Handler& handler) {
    const auto& metadata = context_.client_metadata();
    const auto entry = metadata.find(kTokenKey);
    const std::string_view given =
        entry == metadata.end() ? "" : std::string_view(entry->second.data(), entry->second.size());
    if (context_.method() != kMethod) return refuse({grpc::UNIMPLEMENTED, "This is a task of Reckon"});
    if (!is_same_token(given, token)) return refuse({grpc::UNAUTHENTICATED, "The token is wrong"});
    try {
      thread_ = std::thread([this, &handler] { serve(handler); });
    } catch (const std::system_error&) {
      refuse({grpc::UNAVAILABLE, "It has no thread to spare"});
    }
  }

  // Ends it after the reply that is under way, if any.
  void close() { alarm_.Cancel(); }

  bool has_ended() {
    return thread_.joinable() ? has_served_.load() : operations_.wait(finish_, gpr_inf_past(GPR_CLOCK_MONOTONIC));
  }

  void await_end() {
    if (thread_.joinable()) thread_.join();
    operations_.wait(finish_);
  }

 private:
  void refuse(const grpc::Status& status) { stream_.Finish(status, finish_.start()); }

  void serve(const Handler& handler) {
    grpc::ByteBuffer request;
    Operation read;
    Operation write;
    while (staying_.is_pending && write.succeeded) {
      stream_.Read(&request, read.start());
      while (read.is_pending && staying_.is_pending) operations_.next();
      if (read.is_pending || !read.succeeded) break;
      stream_.Write(to_buffer(handler(take_bytes(request))), write.start());
      operations_.wait(write);
    }
    refuse({grpc::UNAVAILABLE, "It has stopped serving"});
    operations_.wait(finish_);
    operations_.wait(read);
    has_served_ = true;
  }

  Operations operations_;
  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter stream_{&context_};
  grpc::Alarm alarm_;
  Operation staying_;  // The alarm's, which ends when that is cancelled.
  Operation finish_;
  std::atomic<bool> has_served_ = false;
  std::thread thread_;
};

class GrpcListener : public Listener {
 public:
  GrpcListener(const std::vector<std::string>& addresses, const Security& security, Handler handler)
      : token_(security.token), handler_(std::move(handler)) {
    grpc::ServerBuilder builder;
    for (const auto& [name, value] : kCommonArguments) builder.AddChannelArgument(name, value);
    for (const auto& [name, value] : kServerArguments) builder.AddChannelArgument(name, value);
    limit_memory(builder);
    const auto credentials = server_credentials(security);
    for (const std::string& address : addresses) builder.AddListeningPort(address, credentials);
    builder.RegisterAsyncGenericService(&service_);
    arrivals_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    if (!server_) fail<IoError>("Cannot listen on {}. Check that nothing else uses the port.", list_names(addresses));
    acceptor_ = std::thread([this] { accept(); });
  }

  ~GrpcListener() override {
    {
      const std::scoped_lock lock(mutex_);
      is_closing_ = true;
      for (const auto& stream : streams_) stream->close();
    }
    // The server does not finish shutting down while we hold any of its streams, so they are let go meanwhile.
    std::thread closer([this] { server_->Shutdown(deadline_after(kTimeForLastReplies)); });
    acceptor_.join();
    for (; !streams_.empty(); streams_.pop_front()) streams_.front()->await_end();
    closer.join();
    server_.reset();
    arrivals_->Shutdown();
    while (next_arrival()) {
    }
  }

 private:
  bool next_arrival() {
    void* tag = nullptr;
    bool has_come = false;
    return arrivals_->Next(&tag, &has_come) && has_come;
  }

  void accept() {
    while (true) {
      auto stream = std::make_unique<ServedStream>(service_, *arrivals_);
      if (!next_arrival()) return;
      const std::scoped_lock lock(mutex_);
      if (is_closing_) stream->close();
      stream->start(token_, handler_);
      streams_.remove_if([](const auto& each) { return each->has_ended(); });
      streams_.push_back(std::move(stream));
    }
  }

  const std::string token_;
  const Handler handler_;
  grpc::AsyncGenericService service_;
  std::unique_ptr<grpc::ServerCompletionQueue> arrivals_;
  std::unique_ptr<grpc::Server> server_;
  std::mutex mutex_;  // Guards these two while the acceptor runs.
  bool is_closing_ = false;
  std::list<std::unique_ptr<ServedStream>> streams_;
  std::thread acceptor_;
};

}  // namespace

std::unique_ptr<Listener> make_listener(const std::vector<std::string>& addresses, const Security& security,
                                        Handler handler) {
  return std::make_unique<GrpcListener>(addresses, security, std::move(handler));
}

}  // namespace reckon::distribute
