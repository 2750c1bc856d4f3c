#include <mpi.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/messages.h"
#include "distribute/mpi_link.h"

namespace reckon::distribute {
namespace {

// MPI counts bytes in an int, so a long message goes in pieces.
constexpr size_t kLongestPiece = 1 << 24;
enum Tag : int { kLastPiece, kMorePieces };

void check(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  fail<PeerLost>("MPI has failed: {}.", std::string_view(text.data(), length));
}

bool is_done(MPI_Request& request) {
  int done = 0;
  check(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
  return done != 0;
}

class OpenMpi final : public MpiLink {
 public:
  OpenMpi() {
    int is_started = 0, threading = 0;
    check(MPI_Initialized(&is_started));
    is_own_ = is_started == 0;
    if (is_own_) check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading));
    check(MPI_Comm_dup(MPI_COMM_WORLD, &world_));  // The program's own messages stay apart from ours.
    check(MPI_Comm_set_errhandler(world_, MPI_ERRORS_RETURN));
    check(MPI_Comm_rank(world_, &rank_));
    check(MPI_Comm_size(world_, &size_));
    incoming_.resize(size_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void send(int to, std::shared_ptr<const std::string> bytes) override {
    std::string_view rest = *bytes;
    do {
      const std::string_view piece = rest.substr(0, kLongestPiece);
      rest.remove_prefix(piece.size());
      check(MPI_Isend(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, to,
                      rest.empty() ? kLastPiece : kMorePieces, world_,
                      &outgoing_.emplace_back(Outgoing{bytes}).request));
    } while (!rest.empty());
  }

  bool has_sent_all() override {
    std::erase_if(outgoing_, [](Outgoing& piece) { return is_done(piece.request); });
    return outgoing_.empty();
  }

  Arrival receive(int from, std::string& bytes) override {
    Incoming& message = incoming_[from];
    while (is_done(message.request)) {
      if (std::exchange(message.has_last_piece, false)) {
        std::swap(bytes, message.bytes);
        message.bytes.clear();
        return Arrival::kWhole;
      }
      if (!start_piece(from, message)) break;
    }
    return message.bytes.empty() ? Arrival::kNothing : Arrival::kUnderWay;
  }

  [[nodiscard]] bool is_open() const override {
    int is_closed = 0;
    return MPI_Finalized(&is_closed) == MPI_SUCCESS && is_closed == 0;
  }

  void close() override {
    if (is_own_) MPI_Finalize();
  }

 private:
  struct Outgoing {
    std::shared_ptr<const std::string> bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  struct Incoming {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;  // For the piece at the end of `bytes`.
    bool has_last_piece = false;
  };

  bool start_piece(int from, Incoming& message) {
    int is_there = 0, length = 0;
    MPI_Message piece = MPI_MESSAGE_NULL;
    MPI_Status status{};
    check(MPI_Improbe(from, MPI_ANY_TAG, world_, &is_there, &piece, &status));
    if (is_there == 0) return false;
    check(MPI_Get_count(&status, MPI_BYTE, &length));
    const size_t start = message.bytes.size();
    message.bytes.resize(start + length);
    message.has_last_piece = status.MPI_TAG == kLastPiece;
    check(MPI_Imrecv(message.bytes.data() + start, length, MPI_BYTE, &piece, &message.request));
    return true;
  }

  bool is_own_ = false;
  MPI_Comm world_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::vector<Outgoing> outgoing_;
  std::vector<Incoming> incoming_;
};

}  // namespace
}  // namespace reckon::distribute

reckon::distribute::MpiLink* reckon_open_mpi() { return new reckon::distribute::OpenMpi(); }
