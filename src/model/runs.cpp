#include "model/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.hpp"
#include "base/spacing.hpp"
#include "model/signals.hpp"

namespace galvo {
namespace {

/// Whether the attribute is there with this word, and not with the usual one.
bool says(const Netlist& netlist, Netlist::Id element, std::string_view key, std::string_view word,
          std::string_view usual) {
  const auto given = netlist.find(element, key);
  if (!given || equal_ignoring_case(given->text, usual)) return false;
  if (equal_ignoring_case(given->text, word)) return true;
  throw ParseError{given->span(), fmt::format(R"('{}' must be "{}" or "{}")", key, usual, word),
                   fmt::format("leave it out for {}", usual)};
}

/// A list in `values`, or else a range.
std::vector<double> read_series(Netlist::Id element, Scope& scope, const Place& place,
                                bool usually_logarithmic) {
  const Netlist& netlist = scope.context().netlist;
  const auto value = [&](Excerpt text) {
    const double number = scope.constant(text, place).value.value();
    return place == si::hertz ? in_hertz(number, scope.unit_of(text)) : number;
  };
  const auto from = netlist.find(element, "from");
  const auto to = netlist.find(element, "to");
  const auto points = netlist.find(element, "points");
  if (const auto list = netlist.find(element, "values"); list && !from && !to && !points) {
    std::vector<double> values;
    for (const Excerpt item : split_values(*list)) values.push_back(value(item));
    return values;
  }
  if (!from || !to || !points || netlist.find(element, "values")) {
    throw ParseError{netlist.span(element), "it needs either a list or a range",
                     R"(give values="1, 2, 5", or else 'from', 'to' and 'points')"};
  }
  const bool logarithmic = usually_logarithmic ? !says(netlist, element, "spacing", "linear", "log")
                                               : says(netlist, element, "spacing", "log", "linear");
  const long long count = scope.integer(*points);
  if (logarithmic && !(value(*from) * value(*to) > 0))
    throw ParseError{from->span(), "a range cannot reach zero in equal ratios", "start it higher"};
  if (count < 1 || static_cast<std::size_t>(count) > limits::frequencies) {
    throw ParseError{points->span(),
                     fmt::format("the range has {} points, but needs from 1 to the limit of {}",
                                 count, limits::frequencies),
                     "check its two ends and its step"};
  }
  if (count == 1) return {value(*from)};
  return spaced(value(*from), value(*to), static_cast<std::size_t>(count), logarithmic);
}

}  // namespace

void read_transient(Netlist::Id element, Scope& scope) {
  const Netlist& netlist = scope.context().netlist;
  Network& network = scope.context().network;
  TransientSettings settings{.where = netlist.span(element)};
  // The netlist's own run comes before that of a file which it includes.
  if (const Location earlier = network.transient.where.start; earlier != 0) {
    if (!network.sources.in_main(settings.where.start)) return;
    if (network.sources.in_main(earlier)) {
      throw ParseError{settings.where,
                       "the netlist already has one, at " + network.sources.place(earlier),
                       "remove one of them"};
    }
  }
  network.transient = settings;
  if (const auto stop = netlist.find(element, "stop")) {
    settings.stop = scope.constant(*stop, si::second).value.value();
    if (settings.stop <= 0)
      throw ParseError{stop->span(), "the stop time must be above zero", "a run starts at t = 0"};
  }
  if (const auto from = netlist.find(element, "from")) {
    settings.from = scope.constant(*from, si::second).value.value();
    if (settings.from < 0 || settings.from >= settings.stop.value_or(HUGE_VAL)) {
      throw ParseError{from->span(), "the first row must be from t = 0 to before the stop time",
                       "the run itself always starts at t = 0"};
    }
  }
  if (const auto points = netlist.find(element, "points")) {
    const long long count = scope.integer(*points);
    settings.points = static_cast<std::size_t>(count);
    if (count < 2 || settings.points > limits::rows) {
      throw ParseError{points->span(),
                       fmt::format("'points' must be at least 2 and at most {}", limits::rows),
                       "it is the number of rows, and has no effect on accuracy"};
    }
  }
  if (says(netlist, element, "start", "steady", "rest")) settings.start = Start::Steady;
  network.transient = settings;
}

std::vector<double> read_frequencies(Netlist::Id element, Scope& scope) {
  return read_series(element, scope, si::hertz, true);
}

void read_ac(Netlist::Id element, Scope& scope) {
  const auto& names = ac_column_names;
  AcSettings& settings = scope.context().network.ac;
  if (!settings.frequencies.empty())
    throw ParseError{scope.context().netlist.span(element), "the netlist already has one",
                     "remove one of them"};
  settings.frequencies = read_frequencies(element, scope);
  const auto columns = scope.context().netlist.find(element, "columns");
  if (!columns || split_list(columns->text).empty()) return;
  settings.columns.clear();
  for (const auto word : split_list(columns->text)) {
    const auto* const found = std::ranges::find(names, to_lower(word));
    if (found == names.end()) {
      throw ParseError{columns->sub(word).span(), quote(word) + " is not a column",
                       "choose from mag, db, phase, re, im and delay"};
    }
    settings.columns.push_back(static_cast<AcColumn>(found - names.begin()));
  }
}

void read_noise_temperature(Netlist::Id element, Scope& scope, const Layout& layout) {
  const Netlist& netlist = scope.context().netlist;
  NoiseSettings& settings = scope.context().network.noise;
  const auto text = netlist.find(element, "temperature");
  if (!text || text->text.empty()) throw ParseError{};
  const double kelvin = scope.constant(*text, si::kelvin).value.value();
  if (kelvin < 0)
    throw ParseError{text->span(), "this is below absolute zero", "write 77 K or -20 degC, say"};
  const auto parts = netlist.find(element, "parts");
  if (!parts) {
    if (scope.frame().prefix.empty() && settings.ambient.value_or(kelvin) == kelvin) {
      settings.ambient = kelvin;
      return;
    }
    throw ParseError{netlist.span(element),
                     "the whole model has one temperature, which is set outside all subcircuits",
                     "list the parts that have this one, as in parts=\"R1 R2\""};
  }
  std::string storage;
  const Excerpt list = scope.expand(*parts, storage);
  for (const auto name : split_list(list.text)) {
    const PartId part = SignalNames(scope, layout).part(list.sub(name));
    if (settings.parts.emplace(part, kelvin).first->second != kelvin)
      throw ParseError{parts->span(), quote(name) + " has two temperatures", "remove one of them"};
  }
}

void read_vary(Netlist::Id element, Scope& scope) {
  const Netlist& netlist = scope.context().netlist;
  scope.context().network.variations.push_back(
      {scope.frame().prefix + std::string(netlist.find(element, "name").value_or(Excerpt{}).text),
       read_series(element, scope, {}, false), says(netlist, element, "for", "steady", "all"),
       netlist.span(element)});
}

}  // namespace galvo
