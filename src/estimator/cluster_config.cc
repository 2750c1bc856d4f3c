// RunConfig's account of this process's place among the others.
#include "distribute/mpi_launch.h"
#include "distribute/tf_config.h"
#include "reckon/estimator/run_config.h"

namespace reckon {
namespace {

// The ranks of mpirun count as a chief and its workers, which have no addresses.
distribute::TfConfig own_place() {
  distribute::TfConfig config = distribute::TfConfig::from_environment();
  const std::optional<distribute::MpiPlace> place = config.cluster.empty() ? distribute::mpi_place() : std::nullopt;
  if (!place) return config;
  const auto [rank, size] = *place;
  config = {
      .cluster = {{"chief", {{0, ""}}}}, .type = rank == 0 ? "chief" : "worker", .index = rank == 0 ? 0 : rank - 1};
  for (int64_t index = 0; index < size - 1; ++index) config.cluster["worker"][index] = "";
  return config;
}

}  // namespace

std::string RunConfig::task_type() const { return own_place().type; }

int64_t RunConfig::task_id() const { return own_place().index; }

bool RunConfig::is_chief() const { return worker_rank() == 0; }

std::optional<int64_t> RunConfig::worker_rank() const {
  const distribute::TfConfig place = own_place();
  return place.is_trainer() ? std::optional(place.trainer_rank()) : std::nullopt;
}

int64_t RunConfig::num_worker_replicas() const {
  const distribute::TfConfig place = own_place();
  return place.type == "evaluator" ? 0 : place.trainer_count();
}

int64_t RunConfig::num_ps_replicas() const {
  const distribute::TfConfig place = own_place();
  return place.type == "evaluator" ? 0 : place.count("ps");
}

std::optional<int64_t> RunConfig::global_id_in_cluster() const {
  const distribute::TfConfig place = own_place();
  if (place.type == "evaluator") return std::nullopt;
  if (place.type == place.leading_job()) return place.index;
  return place.count("evaluator") + (place.is_trainer() ? place.trainer_rank() : place.trainer_count() + place.index);
}

ClusterSpec RunConfig::cluster_spec() const {
  const distribute::TfConfig config = distribute::TfConfig::from_environment();
  return config.type == "evaluator" ? ClusterSpec() : config.cluster;
}

std::string RunConfig::master() const {
  const ClusterSpec jobs = cluster_spec();
  if (jobs.empty() || (jobs.size() == 1 && num_worker_replicas() == 1)) return "";
  return "grpc://" + jobs.at(task_type()).at(task_id());
}

}  // namespace reckon
