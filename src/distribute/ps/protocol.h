// What tasks say to parameter servers. Each holds a shard of the variables, and server 0 also coordinates: it admits
// steps, knows how far each share of the input has got, and keeps notes. No server ever calls anybody.
//
// A generation is one life of the variables. The chief begins one by filling the servers from a checkpoint, and begins
// another when a server has lost its memory. A request that belongs to another generation is turned away.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "distribute/ps/access.h"
#include "distribute/ps/layout.h"
#include "ops/meeting.h"

namespace reckon::distribute {

inline constexpr uint32_t kProtocolVersion = 2;

inline constexpr int64_t kChiefRank = 0;
inline constexpr int64_t kEvaluatorRank = -1;

inline constexpr double kBeatSeconds = 0.3;
/// A task that is silent for this long counts as lost, until it is heard again.
inline constexpr double kLeaseSeconds = 3;

struct Sender {
  int64_t rank = kChiefRank;
  std::string name;
  uint64_t life = 0;  ///< Random. It tells a restarted task from the one before.
  int64_t job = 0;    ///< How many jobs the process had been in before, as a program may train more than once.
  void fields(auto&& f) { f(rank, name, life, job); }
};

/// The position of each input, as in data/stage.h.
using InputPositions = std::vector<std::vector<int64_t>>;

/// Of all trainers together. Steps and examples count from the start of the generation.
struct Progress {
  int64_t global_step = 0;
  int64_t steps = 0;
  int64_t examples = 0;
  void fields(auto&& f) { f(global_step, steps, examples); }
};

/// What a step has taken from its trainer's share.
struct Batch {
  int64_t share = 0;
  int64_t rows = 0;
  InputPositions positions;
  void fields(auto&& f) { f(share, rows, positions); }
};

struct Nothing {};

struct Attendee {
  int64_t rank = 0;
  std::string name;
  bool is_present = false;
  bool has_left = false;  ///< In good order.
  void fields(auto&& f) { f(rank, name, is_present, has_left); }
};

struct Beat {
  struct Answer {
    uint64_t server_life = 0;
    std::vector<Attendee> attendance;  ///< For the chief: all that the server has ever heard.
    void fields(auto&& f) { f(server_life, attendance); }
  };
};

/// Sets the sender's note.
struct Post {
  using Answer = Nothing;
  std::string key;
  std::string text;
  void fields(auto&& f) { f(key, text); }
};

/// Waits until there is such a note, and it is not the `known` one.
struct Fetch {
  using Answer = std::string;
  int64_t author = kChiefRank;
  std::string key;
  std::string known;
  void fields(auto&& f) { f(author, key, known); }
};

/// Chief: begins the envelope's generation, with variables of zeros.
struct Reset {
  using Answer = Nothing;
  Layout layout;
  int64_t server = 0;
  void fields(auto&& f) { f(layout, server); }
};

/// What all trainers of a generation go by.
struct Terms {
  Layout layout;
  uint64_t seed = 0;
  bool is_sync = false;
  bool is_split = false;  ///< The shares have different rows, so one trainer can take over another's.
  int64_t shares = 1;
  uint64_t recipe = 0;  ///< A fingerprint of what the chief's job asks of a trainer.
  void fields(auto&& f) { f(layout, seed, is_sync, is_split, shares, recipe); }
};

/// Chief: the variables have their values.
struct Publish {
  using Answer = Nothing;
  Terms terms;
  std::vector<InputPositions> starts;  ///< Of each share.
  /// The names of the trainers that must come, by rank. Without any, a share is kept for its trainer for one lease.
  std::vector<std::string> awaited;
  void fields(auto&& f) { f(terms, starts, awaited); }
};

/// Waits for a generation.
struct Join {
  struct Answer {
    uint64_t generation = 0;
    Terms terms;
    Progress progress;
    void fields(auto&& f) { f(generation, terms, progress); }
  };
  uint64_t spoiled = 0;  ///< One that some server has turned away, so that the chief must begin another.
  void fields(auto&& f) { f(spoiled); }
};

/// Waits for leave to run a step.
struct Admit {
  struct Assignment {
    int64_t share = 0;
    InputPositions positions;
    void fields(auto&& f) { f(share, positions); }
  };
  /// Only the chief is ever told of the middle three, since it must then act.
  enum class Verdict : uint8_t { kGo, kHeld, kInputEnded, kInputFailed, kOver, kCount };
  struct Answer {
    Verdict verdict = Verdict::kGo;
    Progress progress;
    std::optional<Assignment> assignment;  ///< Where to read, unless that is where the trainer is.
    int64_t round = 0;                     ///< Of synchronous training.
    std::string failure;
    void fields(auto&& f) { f(verdict, progress, assignment, round, failure); }
  };

  std::optional<int64_t> share;          ///< In which the trainer is just after its last batch that counted.
  std::optional<InputPositions> ending;  ///< Set if that share has no more.
  std::optional<int64_t> hold;           ///< Chief: the global step at which all must wait for it.
  void fields(auto&& f) { f(share, ending, hold); }
};

/// Chief: holds all trainers until its next Admit, and waits for the steps that are under way.
struct Pause {
  struct Answer {
    Progress progress;
    std::vector<InputPositions> shares;
    void fields(auto&& f) { f(progress, shares); }
  };
};

struct Exchange {
  struct Answer {
    Values results;
    std::optional<Progress> progress;  ///< From server 0.
    void fields(auto&& f) { f(results, progress); }
  };
  Accesses accesses;
  /// For server 0, which gets a step's last exchange after all others: this makes the step count.
  std::optional<Batch> commit;
  void fields(auto&& f) { f(accesses, commit); }
};

/// Synchronous training: waits for all trainers in the round, and combines their values. One of them leads the round,
/// which means that it makes all the step's writes.
struct Meet {
  struct Answer {
    bool leads = false;
    Values results;  ///< Empty for one that need not have them.
    void fields(auto&& f) { f(leads, results); }
  };
  int64_t round = 0;
  int64_t index = 0;  ///< Of the meeting in the round.
  Batch batch;
  MeetingParts parts;
  Values values;
  bool is_for_leader = false;  ///< Only writes need the results.
  void fields(auto&& f) { f(round, index, batch, parts, values, is_for_leader); }
};

/// Waits until the leader has made its writes: until it has come to the meeting `index`, or has ended the round.
struct Follow {
  using Answer = Nothing;
  int64_t round = 0;
  int64_t index = 0;
  void fields(auto&& f) { f(round, index); }
};

struct Leave {
  using Answer = Nothing;
  std::string failure;  ///< What was wrong with the job's input, if that is why.
  void fields(auto&& f) { f(failure); }
};

/// Chief: ends the job, and waits for the others to leave. The server then stops.
struct End {
  using Answer = Nothing;
  std::string failure;  ///< Empty for a job that is done.
  void fields(auto&& f) { f(failure); }
};

using Request = std::variant<Beat, Post, Fetch, Reset, Publish, Join, Admit, Pause, Exchange, Meet, Follow, Leave, End>;

struct Envelope {
  uint32_t version = kProtocolVersion;
  Sender from;
  /// Grows with each request of the sender, and stays the same for a retry, which is so carried out only once.
  /// 0 for the requests that can be repeated and reordered.
  int64_t number = 0;
  uint64_t generation = 0;
  Request request;
  void fields(auto&& f) { f(version, from, number, generation, request); }
};

/// Any reply but the answer.
struct Setback {
  /// For `seconds`: the server does not know, so the sender counts from its first try.
  static constexpr double kUntimed = -1;
  enum class Kind : uint8_t {
    kWait,      ///< Ask again. `text` is whom the answer waits for, and `seconds` how long nothing has come from there.
    kOutdated,  ///< The server has another generation, or none.
    kVoid,      ///< The step does not count, since its trainer or its leader was given up for lost.
    kOver,
    kFailed,   ///< The job has ended with the error `text`.
    kRefused,  ///< The request is unsound, as `text` says. It has changed nothing.
    kCount,
  };
  Kind kind = Kind::kWait;
  std::string text;
  double seconds = kUntimed;
  bool is_busy = false;  ///< That task is there, and has not got on with its step.
  void fields(auto&& f) { f(kind, text, seconds, is_busy); }
};

/// The setback comes first, so that its bytes are the same for any request.
template <class R>
using Reply = std::variant<Setback, typename R::Answer>;

}  // namespace reckon::distribute
