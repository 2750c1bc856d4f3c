#include "checkpoint/stored_tensor.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fingerprint.h"
#include "checkpoint/folder.h"
#include "formats/bundle.h"
#include "formats/vocabulary_file.h"
#include "graph/op.h"
#include "graph/variable_table.h"
#include "ops/keyed/table.h"
#include "ops/vocabulary.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

thread_local RestoringScope* restoring = nullptr;

struct Source : AttrObject {
  Source(CheckpointReader reader, std::string name) : reader(std::move(reader)), name(std::move(name)) {}

  [[nodiscard]] Value read() const { return reader.bundle().read(name); }

  CheckpointReader reader;
  std::string name;
};

const OpDef kRestore{
    .name = "Restore",
    .effect = Effect::kHost,
    .infer =
        [](const Node& node) {
          const auto& source = node.attrs.object<Source>("source");
          const auto& [dtype, shape] = source.reader.bundle().entries().at(source.name);
          return Types{{dtype, shape}};
        },
    .kernel = [](KernelArgs& args) { args.outputs()[0] = {args.attrs().object<Source>("source").read()}; },
};

// (backup). Place i along the axis is the stored tensor's place old_ids[i], or the backup's place i if that is -1.
const OpDef kLoadAndRemap{
    .name = "LoadAndRemap",
    .effect = Effect::kHost,
    .infer = [](const Node& node) { return Types{node.inputs[0].type()}; },
    .kernel =
        [](KernelArgs& args) {
          const Value stored = args.attrs().object<Source>("source").read();
          const Value& backup = args.input(0);
          const auto axis = static_cast<int>(args.attrs().get<int64_t>("axis"));
          const int64_t blocks = backup.shape().slice(0, axis).num_elements();
          const int64_t width = backup.shape().slice(axis + 1).num_elements();
          Value& result = args.output(0, backup.shape());
          int64_t next = 0;
          for (int64_t block = 0; block < blocks; ++block) {
            for (const int64_t old_id : args.attrs().get<std::vector<int64_t>>("old_ids")) {
              const int64_t from = old_id < 0 ? next : (block * stored.shape()[axis] + old_id) * width;
              result.copy_elements(next, old_id < 0 ? backup : stored, from, width);
              next += width;
            }
          }
        },
};

const BundleReader::Entry& find_entry(const CheckpointReader& reader, const std::string& name,
                                      const Destination& destination) {
  if (!destination.is_keyed && is_keyed_table(reader.bundle(), name)) {
    fail<FailedPrecondition>(
        "Cannot warm-start {}: {} in the checkpoint {} is a keyed table, whose rows would go to other ids. Make the "
        "column keyed, or leave it out of the warm start.",
        destination.description, quote(name), reader.prefix());
  }
  const auto& entries = reader.bundle().entries();
  if (const auto entry = entries.find(name); entry != entries.end()) return entry->second;
  fail<NotFound>(
      "The checkpoint {} has no tensor {} for {}. {} Give the name that it is stored under, or leave it out of the "
      "warm start.",
      reader.prefix(), quote(name), destination.description, suggest(name, keys_of(entries)));
}

[[noreturn]] void refuse_type(const CheckpointReader& reader, const std::string& name, const Destination& destination,
                              std::string_view remedy) {
  const auto& [dtype, shape] = reader.bundle().entries().at(name);
  fail<FailedPrecondition>("Cannot warm-start {}, which is {} {}: {} in the checkpoint {} is {} {}. {}",
                           destination.description, destination.type.dtype, destination.type.shape, quote(name),
                           reader.prefix(), dtype, shape, remedy);
}

std::vector<std::string> read_terms(const std::string& path, int64_t size, std::string_view size_option) {
  if (size < 1 && size != -1) fail("{} is {}; it must be at least 1, or -1 for the whole file.", size_option, size);
  return read_vocabulary_file(path, {size == -1 ? std::nullopt : std::optional(size), size_option});
}

void check(const VocabInfo& vocab, const Destination& destination) {
  const std::string& user = destination.description;
  if (vocab.new_vocab.empty() || vocab.old_vocab.empty()) {
    fail("The VocabInfo of {} needs the paths of both new_vocab and old_vocab.", user);
  }
  if (vocab.num_oov_buckets < 0) {
    fail("The VocabInfo of {} has num_oov_buckets {}; it must not be negative.", user, vocab.num_oov_buckets);
  }
  if (vocab.axis < 0 || vocab.axis >= destination.type.shape.rank()) {
    fail("The VocabInfo of {} has axis {}, which its shape {} lacks.", user, vocab.axis, destination.type.shape);
  }
}

Tensor backup_for(const VocabInfo& vocab, const Destination& destination) {
  const auto& [dtype, shape] = destination.type;
  Tensor backup = vocab.backup_initializer ? vocab.backup_initializer(shape, dtype) : zeros(shape, dtype);
  if (backup.dtype() != dtype || backup.shape() != shape) {
    fail("The backup_initializer of {} must give {} {}, not {} {}.", destination.description, dtype, shape,
         backup.dtype(), backup.shape());
  }
  return backup;
}

}  // namespace

bool is_keyed_table(const BundleReader& bundle, const std::string& name) {
  return std::ranges::all_of(
      std::array{keyed::kKeysEnding, keyed::kUsesEnding, keyed::kStateEnding},
      [&](std::string_view ending) { return bundle.entries().contains(name + std::string(ending)); });
}

Tensor stored_tensor(const CheckpointReader& reader, const std::string& name, const Destination& destination) {
  const auto& [dtype, shape] = find_entry(reader, name, destination);
  if (dtype != destination.type.dtype) refuse_type(reader, name, destination, "Leave it out of the warm start.");
  if (shape != destination.type.shape) {
    refuse_type(reader, name, destination,
                "If its vocabulary has changed, give it a VocabInfo; otherwise leave it out of the warm start.");
  }
  return make_op(kRestore, {}, {{"source", std::make_shared<Source>(reader, name)}});
}

Tensor stored_tensor(const CheckpointReader& reader, const std::string& name, const Destination& destination,
                     const VocabInfo& vocab) {
  check(vocab, destination);
  const auto axis = static_cast<int>(vocab.axis);
  const auto& [dtype, shape] = find_entry(reader, name, destination);
  const Shape& wanted = destination.type.shape;
  if (dtype != destination.type.dtype || shape.rank() != wanted.rank() || shape.with(axis, wanted[axis]) != wanted) {
    refuse_type(reader, name, destination, fmt::format("With its VocabInfo they may differ only along axis {}.", axis));
  }
  const std::vector<std::string> new_terms = read_terms(vocab.new_vocab, vocab.new_vocab_size, "new_vocab_size");
  if (std::ssize(new_terms) != wanted[axis] - vocab.num_oov_buckets) {
    fail(
        "The VocabInfo of {} has {} new terms and {} OOV buckets, and axis {} of its shape {} must hold just those. "
        "Mend new_vocab_size or num_oov_buckets.",
        destination.description, new_terms.size(), vocab.num_oov_buckets, axis, wanted);
  }
  const Vocabulary old_terms(read_terms(vocab.old_vocab, vocab.old_vocab_size, "old_vocab_size"), vocab.old_vocab);
  if (old_terms.size() > shape[axis]) {
    refuse_type(reader, name, destination,
                fmt::format("That is too small for the {} terms of {}. Set old_vocab_size to the number that it used.",
                            old_terms.size(), vocab.old_vocab));
  }
  std::vector<int64_t> old_ids(wanted[axis], -1);
  for (size_t i = 0; i < new_terms.size(); ++i) old_ids[i] = old_terms.find(new_terms[i], fingerprint64(new_terms[i]));
  return make_op(
      kLoadAndRemap, {backup_for(vocab, destination)},
      {{"source", std::make_shared<Source>(reader, name)}, {"axis", vocab.axis}, {"old_ids", std::move(old_ids)}});
}

bool is_stored_tensor(const Tensor& tensor) {
  return tensor.defined() && (tensor.node()->is(kRestore) || tensor.node()->is(kLoadAndRemap));
}

RestoringScope::RestoringScope(bool will_restore, std::string checkpoint)
    : outer_(std::exchange(restoring, this)),
      will_restore_(will_restore),
      path_(std::move(checkpoint)),
      table_(&current_table()) {}

RestoringScope::~RestoringScope() { restoring = outer_; }

bool RestoringScope::will_restore() { return restoring != nullptr && restoring->will_restore_ && !executing_eagerly(); }

const CheckpointReader* RestoringScope::checkpoint() {
  if (!will_restore() || restoring->table_ != &current_table()) return nullptr;
  std::optional<CheckpointReader>& reader = restoring->reader_;
  try {
    if (!reader) read_checkpoint(restoring->path_, [&](const std::string& prefix) { reader.emplace(prefix); });
  } catch (const NotFound&) {
    return nullptr;  // Restoring will say so, unless there is one by then.
  }
  return &*reader;
}

void RestoringScope::notice_once(const std::string& message) {
  if (!std::exchange(restoring->has_given_notice_, true)) notice("{}", message);
}

}  // namespace reckon
