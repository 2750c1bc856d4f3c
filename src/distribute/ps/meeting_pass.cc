#include "distribute/ps/meeting_pass.h"

#include <algorithm>

#include "graph/traversal.h"
#include "runtime/schedule.h"

namespace reckon::distribute {
namespace {

struct MeetingAttr : AttrObject {
  Remote* remote = nullptr;
  MeetingParts parts;
  bool is_for_leader = false;
};

const OpDef kMeetOnServer{
    .name = "MeetOnServer",
    .effect = Effect::kHost,
    .kernel =
        [](KernelArgs& args) {
          const auto& attr = args.attrs().object<MeetingAttr>("meeting");
          Values values;
          for (size_t i = 0; i < args.num_inputs(); ++i) values.push_back(args.input(i));
          values = attr.remote->meet(attr.parts, std::move(values), attr.is_for_leader);
          for (size_t i = 0; i < args.num_inputs(); ++i) args.forward(i, values.at(i));
        },
};

}  // namespace

void meet_on_server(Program& program, Remote& remote, const Tensors& step) {
  std::vector<NodePtr> markers = schedule(ancestors(step));
  std::erase_if(markers, [](const NodePtr& node) { return !is_meeting(*node); });
  std::vector<std::shared_ptr<MeetingAttr>> attrs;
  for (const NodePtr& marker : markers) {
    const auto after = program.descendants([&](const Node& node) { return &node == marker.get(); });
    const auto& attr = attrs.emplace_back(std::make_shared<MeetingAttr>());
    attr->remote = &remote;
    attr->parts = parts_of(marker->attrs);
    attr->is_for_leader = marker->is(kMeetGradients) && std::ranges::none_of(markers, [&](const NodePtr& other) {
                            return after.contains(other.get());
                          });
  }
  for (size_t i = 0; i < markers.size(); ++i) {
    markers[i]->op = &kMeetOnServer;
    markers[i]->attrs.set("meeting", attrs[i]);
    if (i > 0) markers[i]->control_inputs.emplace_back(markers[i - 1], 0);
  }
}

}  // namespace reckon::distribute
