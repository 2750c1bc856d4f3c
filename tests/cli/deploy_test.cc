#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <map>

#include "base/files.h"
#include "cli/workspace.h"
#include "distribute/address.h"
#include "job/yaml/tree.h"

namespace reckon {
namespace {

using job::Yaml;
using Deploy = Workspace;

// The path of a published field, and a pattern for its values. "[]" stands for an item of a list.
using Fields = std::map<std::string, std::string>;

// A scalar that YAML takes for a number or a flag has a # before it.
const std::string kText = "[^#].*", kNumber = "#[0-9]+";

// Kubernetes' core/v1 PodSpec, as far as the manifests use it.
const Fields kPod{{"terminationGracePeriodSeconds", kNumber},
                  {"containers[].name", kText},
                  {"containers[].image", kText},
                  {"containers[].imagePullPolicy", "Always|Never|IfNotPresent"},
                  {"containers[].command[]", kText},
                  {"containers[].args[]", kText},
                  {"containers[].env[].name", kText},
                  {"containers[].env[].value", kText},
                  {"containers[].env[].valueFrom.secretKeyRef.name", kText},
                  {"containers[].env[].valueFrom.secretKeyRef.key", kText},
                  {"containers[].ports[].name", kText},
                  {"containers[].ports[].containerPort", kNumber},
                  {"containers[].resources.limits.cpu", "#?[0-9]+m?"},
                  {"containers[].resources.limits.memory", "[0-9]+[KMGT]i?"},
                  {"containers[].volumeMounts[].name", kText},
                  {"containers[].volumeMounts[].mountPath", "/.*"},
                  {"volumes[].name", kText},
                  {"volumes[].persistentVolumeClaim.claimName", kText}};

// Adds what both of Kubeflow's operators have.
Fields kubeflow_job(Fields fields, const std::string& key, const std::vector<std::string>& types,
                    const char* restarts) {
  fields.insert({{".metadata.name", "[a-z][-a-z0-9]*"},
                 {".spec.runPolicy.backoffLimit", kNumber},
                 {".spec.runPolicy.cleanPodPolicy", "All|Running|None"}});
  for (const std::string& type : types) {
    const std::string replica = fmt::format(".spec.{}.{}.", key, type);
    fields.insert({{replica + "replicas", kNumber}, {replica + "restartPolicy", restarts}});
    for (const auto& [path, pattern] : kPod) fields[fmt::format("{}template.spec.{}", replica, path)] = pattern;
  }
  return fields;
}

void expect_published(const Yaml& node, const Fields& fields, const std::string& path = "") {
  for (const Yaml& item : node.items) {
    expect_published(item, fields, path + (node.kind == Yaml::Kind::kList ? "[]" : "." + item.key));
  }
  if (node.is_collection()) return;
  ASSERT_TRUE(fields.contains(path)) << node.place() << ": " << path;
  const bool is_text = node.quoted || !testing::Value(node.text, testing::MatchesRegex("[0-9.]+|true|false|yes|no"));
  EXPECT_THAT((is_text ? "" : "#") + node.text, testing::MatchesRegex("(" + fields.at(path) + ")")) << node.place();
}

std::string deployed(std::string_view name) { return fmt::format("{}/deploy/{}", RECKON_SOURCE_DIR, name); }

TEST_F(Deploy, TheTfJobHasOnlyPublishedFieldsAndItsCommandTrains) {
  const Yaml manifest = job::read_yaml(deployed("tfjob.yaml"));
  const Fields fields =
      kubeflow_job({{".apiVersion", "kubeflow.org/v1"}, {".kind", "TFJob"}}, "tfReplicaSpecs",
                   {"Chief", "Master", "Worker", "PS", "Evaluator"}, "Always|OnFailure|Never|ExitCode");
  expect_published(manifest, fields);

  const Yaml& chief = *manifest.find("spec")->find("tfReplicaSpecs")->find("Chief");
  const Yaml& container = chief.find("template")->find("spec")->find("containers")->items.at(0);
  EXPECT_EQ(container.find("name")->text, "tensorflow");
  std::string command;
  for (const Yaml& word : container.find("command")->items) {
    command += (word.text.starts_with("/data/") ? path(base_name(word.text)) : word.text) + " ";
  }
  EXPECT_THAT(ok(command).out, testing::HasSubstr("auc"));
}

TEST_F(Deploy, TheMpiJobHasOnlyPublishedFields) {
  expect_published(job::read_yaml(deployed("mpijob.yaml")),
                   kubeflow_job({{".apiVersion", "kubeflow.org/v2beta1"},
                                 {".kind", "MPIJob"},
                                 {".spec.mpiImplementation", "OpenMPI|Intel"},
                                 {".spec.slotsPerWorker", kNumber},
                                 {".spec.sshAuthMountPath", "/.*"}},
                                "mpiReplicaSpecs", {"Launcher", "Worker"}, "Never|OnFailure"));
}

// The stand-in for srun notes where each task was sent, and fails the server's first start.
TEST_F(Deploy, TheSlurmScriptTrainsAndRestartsATask) {
  const distribute::ReservedPort port;
  write("scontrol", "#!/bin/sh\ntest \"$*\" = 'show hostnames node[1-3]' && printf '127.0.0.%s\\n' 1 2 3\n");
  write("srun", R"sh(#!/bin/bash
      while [[ $1 == --* ]]; do [[ $1 == --nodelist=* ]] && node=${1#*=}; shift; done
      echo "$node ${TF_CONFIG#*\"task\": } ${#RECKON_CLUSTER_TOKEN}" >>started
      if [[ $TF_CONFIG == *'"type": "ps"'* ]] && mkdir failed 2>/dev/null; then exit 137; fi
      exec "$@")sh");
  const Outcome outcome =
      ok(fmt::format("chmod +x scontrol srun; PATH=$PWD:$PATH PORT={} SLURM_JOB_ID=7 SLURM_JOB_NODELIST='node[1-3]' "
                     "'{}' job.yaml --model-dir model --json",
                     distribute::Address::parse(port.address())->port, deployed("slurm.sh")));
  EXPECT_EQ(outcome["train_examples"], 3 * 400);
  EXPECT_EQ(ok("sort started").out, R"(127.0.0.1 {"type": "chief", "index": 0}} 32
127.0.0.1 {"type": "ps", "index": 0}} 32
127.0.0.1 {"type": "ps", "index": 0}} 32
127.0.0.2 {"type": "worker", "index": 0}} 32
127.0.0.3 {"type": "worker", "index": 1}} 32
)");
}

}  // namespace
}  // namespace reckon
