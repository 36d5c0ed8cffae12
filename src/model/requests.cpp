#include "model/requests.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/runs.hpp"

namespace galvo {
namespace {

constexpr long long most_harmonics = 1000;

/// One of the first `count` names of analyses.
RequestKind read_kind(Excerpt word, std::size_t count) {
  const auto names = std::span(request_names).first(count);
  const auto found = std::ranges::find(names, to_lower(word.text));
  if (found != names.end()) return static_cast<RequestKind>(found - names.begin());
  throw ParseError{word.span(), quote(word.text) + " is no analysis that can stand here",
                   "write " + join_words({names.begin(), names.end()}, "or")};
}

/// Each is an expression, or `NAME := EXPRESSION`.
std::vector<Assignment> read_outputs(Excerpt list) {
  std::vector<Assignment> outputs;
  for (const Excerpt item : split_outside_brackets(list, ";")) {
    const auto mark = item.text.find(":=");
    if (item.text.empty()) continue;
    outputs.emplace_back(
        std::string(trim(item.text.substr(0, mark))),
        std::string(mark == std::string_view::npos ? item.text : trim(item.text.substr(mark + 2))));
  }
  return outputs;
}

Transform read_transform(Netlist::Id element, Scope& scope) {
  const Netlist& netlist = scope.context().netlist;
  const auto number = [&](std::string_view key, Dimension unit) -> std::optional<double> {
    const auto text = netlist.find(element, key);
    if (!text) return std::nullopt;
    return scope.constant(*text, unit).value.value();
  };
  Transform transform{.start = number("start", si::second).value_or(0),
                      .stop = number("stop", si::second),
                      .relative = number("relative", {}).value_or(0) != 0,
                      .fundamental = number("fundamental", si::hertz),
                      .lowest = number("lowest", si::hertz),
                      .highest = number("highest", si::hertz)};
  if (const auto count = netlist.find(element, "samples"))
    transform.samples = scope.integer(*count);
  if (const auto name = netlist.find(element, "window")) transform.window = to_lower(name->text);
  return transform;
}

Request read_analysis(Netlist::Id element, Scope& scope) {
  const Netlist& netlist = scope.context().netlist;
  const auto text = [&](std::string_view key) {
    return netlist.find(element, key).value_or(Excerpt{});
  };
  Request request{.kind = read_kind(text("kind"), request_names.size()),
                  .outputs = read_outputs(text("outputs")),
                  .input = std::string(text("input").text),
                  .load = std::string(text("load").text),
                  .where = netlist.span(element)};
  for (const auto name : split_list(text("of").text)) request.of.emplace_back(name);
  if (netlist.find(element, "values") || netlist.find(element, "from"))
    request.frequencies = read_frequencies(element, scope);
  if (const auto set = text("set").text; !set.empty()) {
    const auto mark = set.find('=');
    if (mark == std::string_view::npos)
      throw ParseError{text("set").span(), "'set' needs a name and a value", "write NAME=VALUE"};
    request.setting = {std::string(set.substr(0, mark)), std::string(set.substr(mark + 1))};
  }
  if (const Excerpt along = text("along"); !along.text.empty())
    request.along = read_kind(along, static_cast<std::size_t>(RequestKind::Transient) + 1);
  for (const Excerpt item : split_outside_brackets(text("impedances"), ",")) {
    if (!item.text.empty()) request.impedances.push_back(scope.constant(item, {}).value.value());
  }
  if (request.kind == RequestKind::Spectrum) request.transform = read_transform(element, scope);
  const auto roots = text("roots");
  request.poles = roots.text != "zeros";
  request.zeros = roots.text != "poles";
  if (request.poles && request.zeros && !roots.text.empty() && roots.text != "both")
    throw ParseError{roots.span(), R"('roots' must be "poles", "zeros" or "both")",
                     "leave it out for both"};
  if (const auto count = netlist.find(element, "harmonics"))
    request.harmonics = scope.integer(*count);
  if (const auto count = netlist.find(element, "periods")) request.periods = scope.integer(*count);
  const bool one_frequency = request.frequencies.size() == 1 && request.frequencies.front() > 0;
  if ((request.kind == RequestKind::Fourier || request.kind == RequestKind::Balance) &&
      (!one_frequency || request.harmonics < 1 || request.harmonics > most_harmonics)) {
    throw ParseError{request.where,
                     fmt::format("it needs one frequency above zero, and from 1 to {} harmonics",
                                 most_harmonics),
                     "give the fundamental, in Hz"};
  }
  return request;
}

OwnMeasure read_own_measure(Netlist::Id element, Scope& scope,
                            const std::vector<OwnMeasure>& earlier) {
  const Netlist& netlist = scope.context().netlist;
  const Excerpt name = netlist.find(element, "name").value_or(Excerpt{});
  OwnMeasure own{.where = netlist.span(element)};
  if (const auto kind = netlist.find(element, "for"))
    own.kind = read_kind(*kind, static_cast<std::size_t>(RequestKind::Spectrum) + 1);
  const auto find = [&](std::string_view wanted) {
    return std::ranges::find(earlier, wanted, [](const OwnMeasure& each) {
      return std::string_view(each.measure.name);
    });
  };
  if (find(name.text) != earlier.end())
    throw ParseError{name.span(), "there is already a measure " + quote(name.text),
                     "give it another name"};
  const auto work_in = [&](Excerpt inside) {
    if (const auto other = find(inside.text); other != earlier.end() && other->kind == own.kind)
      return fmt::format("{{{}}}", inside.text);
    own.reads_parameters = true;
    return fmt::format("({})", scope.constant(inside, {}).value.value());
  };
  own.measure = {std::string(name.text),
                 with_braces_replaced(netlist.find(element, "value").value_or(Excerpt{}), work_in)};
  return own;
}

}  // namespace

std::string with_braces_replaced(Excerpt text, const std::function<std::string(Excerpt)>& replace) {
  std::string result;
  std::string_view rest = text.text;
  for (auto open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
    const auto close = rest.find('}', open);
    if (close == std::string_view::npos)
      throw ParseError{text.sub(rest.substr(open, 1)).span(), "this brace is never closed",
                       "add a '}'"};
    result += rest.substr(0, open);
    result += replace(text.sub(trim(rest.substr(open + 1, close - open - 1))));
    rest.remove_prefix(close + 1);
  }
  return result += rest;
}

const Requests& requests_of(const Network& network) {
  static const Requests none;
  return network.requests ? *network.requests : none;
}

void read_request(Netlist::Id element, Scope& scope) {
  const Netlist& netlist = scope.context().netlist;
  auto& requests = scope.context().network.requests;
  if (!requests) requests = std::make_shared<Requests>();
  if (netlist.tag(element) == "tolerance") {
    requests->tolerances.emplace_back(
        scope.frame().prefix + std::string(netlist.find(element, "name").value_or(Excerpt{}).text),
        std::string(netlist.find(element, "value").value_or(Excerpt{}).text));
  } else if (!scope.frame().prefix.empty()) {
    throw ParseError{netlist.span(element), "this cannot stand in a subcircuit",
                     "put it in the netlist itself"};
  } else if (netlist.tag(element) == "measure") {
    requests->measures.push_back(read_own_measure(element, scope, requests->measures));
  } else {
    requests->analyses.push_back(read_analysis(element, scope));
  }
}

}  // namespace galvo
