#include "distribute/ps/remote_variables.h"

#include <algorithm>
#include <numeric>

#include "base/function_ref.h"
#include "ops/variable_resource.h"

namespace reckon::distribute {
namespace {

constexpr int64_t kBytesInChunk = int64_t{8} << 20;

using RowList = std::vector<int64_t>;

RowList rows_from(int64_t first, int64_t end, int64_t stride = 1) {
  RowList rows;
  for (int64_t row = first; row < end; row += stride) rows.push_back(row);
  return rows;
}

int64_t row_width(const Shape& shape) { return shape.slice(1).num_elements(); }

Value take_rows(const Value& value, const RowList& rows) {
  Value part(value.dtype(), value.shape().with(0, std::ssize(rows)));
  const int64_t width = row_width(value.shape());
  for (int64_t i = 0; i < std::ssize(rows); ++i) part.copy_elements(i * width, value, rows[i] * width, width);
  return part;
}

void expect_answer(bool fits) {
  if (!fits) fail<DataLoss>("A parameter server's answer does not fit the request.");
}

void put_rows(Value& value, const RowList& rows, const Value& part) {
  expect_answer(part.dtype() == value.dtype() && part.shape() == value.shape().with(0, std::ssize(rows)));
  const int64_t width = row_width(value.shape());
  for (int64_t i = 0; i < std::ssize(rows); ++i) value.copy_elements(rows[i] * width, part, i * width, width);
}

// What one server gets of a list of accesses.
struct Parcel {
  struct Origin {
    size_t access = 0;
    RowList rows;  // Of a partitioned access's data and result.
  };
  Exchange request;
  std::vector<Origin> origins;
};

void cut_up(const Access& access, size_t index, const Place& place, std::vector<Parcel>& parcels) {
  const int64_t servers = std::ssize(parcels);
  std::vector<RowList> rows(servers), ids(servers);
  for (int64_t i = 0; has_ids(access.verb) && i < access.ids.size(); ++i) {
    const int64_t id = access.ids.data<int64_t>()[i];
    rows[id % servers].push_back(i);
    ids[id % servers].push_back(id / servers);
  }
  for (int64_t server = 0; server < servers; ++server) {
    Access part = access;
    if (has_ids(access.verb)) {
      if (ids[server].empty() && access.verb != Verb::kApplyToAll) continue;
      part.ids = Value::of(ids[server]);
    } else if (access.verb != Verb::kCountZeros) {
      rows[server] = rows_from(server, place.shape[0], servers);
    }
    if (writes(access.verb)) part.data = take_rows(access.data, rows[server]);
    parcels[server].request.accesses.push_back(std::move(part));
    parcels[server].origins.push_back({index, std::move(rows[server])});
  }
}

Value room_for_parts(const Access& access, const Place& place) {
  if (writes(access.verb)) return {};
  if (access.verb == Verb::kCountZeros) return Value::scalar(int64_t{0});
  return {place.dtype, has_ids(access.verb) ? place.shape.with(0, access.ids.size()) : place.shape};
}

void add_part(Value& whole, Verb verb, const RowList& rows, const Value& part) {
  if (verb == Verb::kCountZeros) {
    whole.mutable_data<int64_t>()[0] += part.number<int64_t>();
  } else if (!writes(verb)) {
    put_rows(whole, rows, part);
  }
}

// Calls `transfer` with each run of rows, or returns false if the variable is best sent whole.
bool in_chunks(DType dtype, const Shape& shape, FunctionRef<void(const RowList&)> transfer) {
  const auto element_bytes = static_cast<int64_t>(size_of(dtype));
  if (!is_number(dtype) || shape.num_elements() * element_bytes <= kBytesInChunk) return false;
  const int64_t count = std::max<int64_t>(kBytesInChunk / (row_width(shape) * element_bytes + 8), 1);
  for (int64_t first = 0; first < shape[0]; first += count) {
    transfer(rows_from(first, std::min(first + count, shape[0])));
  }
  return true;
}

}  // namespace

RemoteVariables::RemoteVariables(Link& link, Layout layout, const Graph& graph)
    : link_(link), layout_(std::move(layout)) {
  if (layout_.servers != link.servers()) {
    fail<FailedPrecondition>("The chief has {} parameter servers, and this task {}. Give all one cluster in TF_CONFIG.",
                             layout_.servers, link.servers());
  }
  std::map<std::string_view, int64_t> by_name;
  for (int64_t i = 0; i < std::ssize(layout_.places); ++i) by_name[layout_.places[i].name] = i;
  const Graph::Scope scope(graph);
  variables_ = global_variables();
  for (const Variable& variable : variables_) {
    const auto found = by_name.find(variable.name());
    const Place* place = found != by_name.end() ? &layout_.places[found->second] : nullptr;
    if (place == nullptr || place->dtype != variable.dtype() || place->declared_shape() != variable.shape()) {
      fail<FailedPrecondition>(
          "This task's model has the variable {}, {} {}, and the chief's has {}. Run the same model in all tasks.",
          quote(variable.name()), variable.dtype(), variable.shape(),
          place != nullptr ? fmt::format("it as {} {}", place->dtype, place->declared_shape()) : "none of that name");
    }
    places_[variable.resource().get()] = found->second;
  }
}

std::optional<int64_t> RemoteVariables::place_of(const Resource& variable) const {
  const auto found = places_.find(&variable);
  return found != places_.end() ? std::optional(found->second) : std::nullopt;
}

Exchange::Answer RemoteVariables::exchange(const Accesses& accesses, std::optional<Batch> commit) {
  const auto place_for = [&](const Access& access) -> const Place& { return layout_.places[access.variables[0]]; };
  Exchange::Answer whole{Values(accesses.size())};
  std::vector<Parcel> parcels(layout_.servers);
  for (size_t i = 0; i < accesses.size(); ++i) {
    if (const Place& place = place_for(accesses[i]); place.is_partitioned()) {
      cut_up(accesses[i], i, place, parcels);
      whole.results[i] = room_for_parts(accesses[i], place);
    } else {
      parcels.at(place.server).request.accesses.push_back(accesses[i]);
      parcels[place.server].origins.push_back({i});
    }
  }

  const auto call = [&](int64_t first, int64_t end) {
    std::vector<std::pair<int64_t, Exchange>> requests;
    RowList called;
    for (int64_t server = first; server < end; ++server) {
      if (parcels[server].origins.empty() && !parcels[server].request.commit) continue;
      called.push_back(requests.emplace_back(server, std::move(parcels[server].request)).first);
    }
    std::vector<Exchange::Answer> answers = link_.ask_each(std::move(requests));
    for (size_t k = 0; k < called.size(); ++k) {
      const std::vector<Parcel::Origin>& origins = parcels[called[k]].origins;
      expect_answer(answers[k].results.size() == origins.size());
      if (called[k] == 0) whole.progress = answers[k].progress;
      for (size_t i = 0; i < origins.size(); ++i) {
        const Access& access = accesses[origins[i].access];
        Value& result = whole.results[origins[i].access];
        if (place_for(access).is_partitioned()) {
          add_part(result, access.verb, origins[i].rows, answers[k].results[i]);
        } else {
          result = std::move(answers[k].results[i]);
        }
      }
    }
  };
  const int64_t first_at_once = commit ? 1 : 0;
  parcels[0].request.commit = std::move(commit);
  call(first_at_once, layout_.servers);
  call(0, first_at_once);
  return whole;
}

Value RemoteVariables::get(const Variable& variable) {
  const int64_t place = places_.at(variable.resource().get());
  Shape shape = variable.shape();
  if (variable.resource()->grows()) {
    const Value count = exchange({{Verb::kCountRows, {place}}}).results[0];
    expect_answer(count.dtype() == DType::kInt64 && count.size() == 1);
    shape = shape.with(0, count.number<int64_t>());
  }
  Value value;
  const bool is_large = in_chunks(variable.dtype(), shape, [&](const RowList& rows) {
    if (!value.has_value()) value.reset(variable.dtype(), shape);
    put_rows(value, rows, exchange({{.verb = Verb::kGather, .variables = {place}, .ids = Value::of(rows)}}).results[0]);
  });
  if (is_large) return value;
  return exchange({{Verb::kRead, {place}}}).results[0];
}

void RemoteVariables::set(const Variable& variable, const Value& value) {
  const int64_t place = places_.at(variable.resource().get());
  const bool is_large = in_chunks(value.dtype(), value.shape(), [&](const RowList& rows) {
    if (rows[0] == 0 && variable.resource()->grows()) {
      exchange({{.verb = Verb::kResize, .variables = {place}, .data = Value::scalar(value.shape()[0])}});
    }
    exchange({{.verb = Verb::kScatter, .variables = {place}, .ids = Value::of(rows), .data = take_rows(value, rows)}});
  });
  if (!is_large) exchange({{.verb = Verb::kAssign, .variables = {place}, .data = value}});
}

}  // namespace reckon::distribute
