#include "studies/variation.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/limits.hpp"
#include "base/spacing.hpp"
#include "expr/number.hpp"
#include "galvo/quantity.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "studies/call_syntax.hpp"

namespace galvo {
namespace {

/// The finaliser of SplitMix64.
std::uint64_t mix(std::uint64_t x) {
  x += 0x9E3779B97F4A7C15U;
  x = (x ^ x >> 30U) * 0xBF58476D1CE4E5B9U;
  x = (x ^ x >> 27U) * 0x94D049BB133111EBU;
  return x ^ x >> 31U;
}

double value_of(const Family& family, const std::string& name, std::string_view text) {
  if (text.empty()) {
    throw InputError("--vary " + name + " has an empty value",
                     "write a list such as 1,3,8 or a range such as 1k:10k:10");
  }
  if (const auto plain = plain_number(text)) return *plain;
  return family.read(name, std::string(text)).nominal.value_or(0);
}

void read_points(const Family& family, const std::vector<Excerpt>& pieces, Axis& axis,
                 std::vector<Diagnostic>& diagnostics) {
  const std::string& name = axis.column.name;
  const bool logarithmic = pieces.size() == 4 && equal_ignoring_case(pieces[3].text, "log");
  const auto wrong = [&](const std::string& why) {
    return InputError(fmt::format("the range of {} {}", quote(name), why),
                      "write FROM:TO:POINTS, such as 1k:10k:10, and add :log for equal ratios");
  };
  if (pieces.size() != (logarithmic ? 4 : 3)) throw wrong("cannot be read");
  const double from = value_of(family, name, pieces[0].text);
  const double to = value_of(family, name, pieces[1].text);
  const double count = parse_quantity(pieces[2].text, "", "--vary");
  if (!(count >= 2 && count <= limits::sweep_points) || count != std::round(count))
    throw wrong(fmt::format("needs a whole number of points, from 2 to {}", limits::sweep_points));
  if (logarithmic && !(from * to > 0)) throw wrong("cannot reach zero in equal ratios");
  axis.values = spaced(from, to, static_cast<std::size_t>(count), logarithmic);
  if (const double steps = (count - from) / to; !logarithmic && to <= from && to > 0 && steps > 1) {
    diagnostics.push_back({.severity = Severity::Note,
                           .message = fmt::format("{} goes from {:g} to {:g} in {:g} points",
                                                  quote(name), from, to, count),
                           .help = "a range is FROM:TO:POINTS, and has no step"});
  }
}

/// The values that a word stands for, with only their names and units.
std::vector<Spread> select(const Family& family, const std::string& word) {
  const Network& network = family.nominal();
  std::vector<Spread> spreads;
  Dials dials;
  for (const PartId part : select_parts(network, word)) {
    const std::string name(network.part_names[part]);
    const auto& attributes = network.type(part).attributes;
    // A parameter may have the same name, and may feed several parts.
    // A bond graph's compliance is such a parameter, whose inverse the part has.
    const bool compliance = network.graph && network.type(part).tag.ends_with("spring");
    const bool plain =
        !compliance && !attributes.empty() && network.constant(part, attributes.front().name);
    spreads.push_back({{name}, plain ? fmt::format("{}.{}", name, attributes.front().name) : name});
  }
  if (spreads.empty()) spreads.push_back({{word}, word});
  for (const Spread& spread : spreads) dials[spread.dial];
  static_cast<void>(family.at({}, dials));
  for (Spread& spread : spreads) {
    const Dial& dial = dials[spread.dial];
    spread.column.unit = unit_of(dial.nominal ? dial : family.read(spread.dial));
    if (!dial.on_parameter && spread.dial == word) {
      if (const auto part = network.part_names.find(word);
          part && network.constant(*part, network.type(*part).attributes.front().name))
        spread.dial += "." + std::string(network.type(*part).attributes.front().name);
    }
  }
  return spreads;
}

/// A parameter that counts something, as the sections of a line, cannot change a little.
std::vector<Spread> constant_values(const Family& family) {
  const Network& network = family.nominal();
  std::vector<Spread> spreads;
  for (const std::string& name : family.parameters()) {
    Dials moved = {{name, {.factor = 1 - 1e-6}}};
    try {
      static_cast<void>(family.at({}, moved));
      spreads.push_back({{name}, name});
    } catch (const InputError&) {
      continue;
    }
  }
  for (PartId part = 0; part < network.part_count(); ++part) {
    const std::string name(network.part_names[part]);
    const auto& attributes = network.type(part).attributes;
    if (!attributes.empty() && network.constant(part, attributes.front().name))
      spreads.push_back({{name}, fmt::format("{}.{}", name, attributes.front().name)});
  }
  Dials dials;
  for (const Spread& spread : spreads) dials[spread.dial];
  static_cast<void>(family.at({}, dials));
  std::erase_if(spreads, [&](const Spread& each) { return !dials[each.dial].nominal; });
  for (Spread& spread : spreads) spread.column.unit = unit_of(dials[spread.dial]);
  return spreads;
}

std::vector<Excerpt> values_in(Excerpt list) {
  try {
    return split_values(list);
  } catch (const ParseError& mistake) {
    throw InputError("in --vary, " + mistake.message, mistake.help);
  }
}

}  // namespace

std::vector<PartId> select_parts(const Network& network, const std::string& word) {
  std::vector<PartId> parts;
  const bool pattern = word.find('*') != std::string::npos;
  if (!pattern && network.part_names.find(word)) return parts;
  for (PartId part = 0; part < network.part_count(); ++part) {
    const std::string name(network.part_names[part]);
    const bonds::Vertex* const element = network.graph ? network.graph->element(name) : nullptr;
    if (network.graph && (element == nullptr || element->field)) continue;
    const std::string_view tag = element != nullptr
                                     ? bonds::tags.at(static_cast<std::size_t>(element->kind))
                                     : network.type(part).tag;
    if (pattern
            ? fnmatch(word.c_str(), name.c_str(), network.order.caseless ? FNM_CASEFOLD : 0) == 0
            : tag == word)
      parts.push_back(part);
  }
  if (pattern && parts.empty()) {
    throw InputError("no part's name fits " + quote(word),
                     "a '*' stands for any letters; a tag such as 'capacitor' takes all of a kind");
  }
  return parts;
}

Axis read_axis(const Family& family, const Assignment& given,
               std::vector<Diagnostic>& diagnostics) {
  const Excerpt text{given.value};
  const auto range = split_outside_brackets(text, ":");
  Axis axis{{std::string(trim(given.name))}};
  const std::string& name = axis.column.name;
  if (range.size() > 1) {
    read_points(family, range, axis, diagnostics);
  } else {
    for (const Excerpt& item : values_in(text)) {
      if (item.text.size() > 1 && item.text[0] == '0' && is_digit(item.text[1])) {
        throw InputError("in --vary, a comma separates values, but " + quote(item.text) +
                             " looks like a part of one",
                         "write 1000 or 1k, and 1.05 with a point");
      }
      axis.values.push_back(value_of(family, name, item.text));
      axis.texts.emplace_back(item.text);
    }
  }
  axis.column.unit = unit_of(family.read(name, axis.at(0).value));
  return axis;
}

std::vector<Spread> read_tolerances(const Family& family, const std::vector<Assignment>& given) {
  std::vector<Spread> spreads;
  for (const auto& [names, text] : given) {
    const auto pieces = split_outside_brackets({text}, ":");
    std::string size(pieces.front().text);
    for (const std::string_view sign : {"±", "+-", "+/-"}) {
      if (size.starts_with(sign)) size.erase(0, sign.size());
    }
    const bool has_sign = size.size() < pieces.front().text.size();
    const std::string shape = pieces.size() == 2 ? to_lower(pieces.back().text) : "uniform";
    const bool relative = size.ends_with('%');
    const bool bare = size.find_first_not_of("0123456789.eE+- ") == std::string::npos;
    if (pieces.size() > 2 || (shape != "uniform" && shape != "normal")) {
      throw InputError("the tolerance " + quote(text) + " cannot be read",
                       "write 5%, 5%:normal, or an amount such as '2 Ohm'");
    }
    for (const auto word : split_list(names)) {
      for (Spread& spread : select(family, std::string(word))) {
        if (bare && size != "0" && (!has_sign || !spread.column.unit.empty())) {
          throw InputError(
              fmt::format("the tolerance {} reads two ways: as a fraction and as an amount",
                          quote(size)),
              spread.column.unit.empty()
                  ? fmt::format("write it with %, or as +-{} for an amount", size)
                  : fmt::format("write it with % or with its unit, {}", spread.column.unit));
        }
        spread.size = parse_quantity(size, relative ? "" : spread.column.unit, "--tolerance");
        if (spread.size < 0) throw InputError("a tolerance cannot be negative", "write 5%, say");
        spread.relative = relative;
        spread.normal = shape == "normal";
        std::erase_if(spreads, [&](const Spread& each) { return each.dial == spread.dial; });
        spreads.push_back(std::move(spread));
      }
    }
  }
  return spreads;
}

std::vector<Spread> read_values(const Family& family, const std::vector<std::string>& words) {
  std::vector<Spread> all = words.empty() ? constant_values(family) : std::vector<Spread>();
  for (const std::string& word : words) {
    for (Spread& spread : select(family, std::string(trim(word)))) {
      if (std::ranges::count(all, spread.dial, &Spread::dial) == 0)
        all.push_back(std::move(spread));
    }
  }
  // A part may have the name of a parameter.
  for (Spread& spread : all) {
    const auto clashes = [&](const Spread& other) {
      return &other != &spread && other.dial == spread.column.name;
    };
    if (std::ranges::any_of(all, clashes)) spread.column.name = spread.dial;
  }
  return all;
}

SearchRange read_range(const Family& family, const Assignment& given) {
  const std::string name(trim(given.name));
  const auto ends = split_outside_brackets({given.value}, ":");
  const auto wrong = [&] {
    return InputError("the range of " + quote(name) + " needs two different ends",
                      "write FROM:TO, such as 1k:100k");
  };
  if (ends.size() != 2 || ends[0].text.empty() || ends[1].text.empty()) throw wrong();
  const Dial from = family.read(name, std::string(ends[0].text));
  const Dial to = family.read(name, std::string(ends[1].text));
  if (from.nominal == to.nominal) throw wrong();
  return {{name, unit_of(from)}, from.nominal.value_or(0), to.nominal.value_or(0)};
}

Dial read_start(const Family& family, const std::string& name) {
  const Dial dial = family.read(name);
  if (dial.nominal != 0) return dial;
  throw InputError(quote(name) + " is zero, which gives no scale to search on",
                   "give a range: --vary " + name + "=FROM:TO");
}

double uniform(std::uint64_t seed, std::uint64_t count) {
  return (static_cast<double>(mix(mix(seed) + count) >> 12U) + 0.5) * 0x1p-52;
}

Dial Spread::draw(std::uint64_t seed, std::uint64_t sample) const {
  for (const char c : dial) seed = mix(seed) ^ static_cast<unsigned char>(c);
  const double first = uniform(seed, 2 * sample);
  return at(normal ? std::sqrt(-2 * std::log(first)) *
                         std::cos(2 * std::numbers::pi * uniform(seed, 2 * sample + 1)) / 3
                   : 2 * first - 1);
}

Dial Spread::at(double share) const {
  return relative ? Dial{.factor = 1 + size * share} : Dial{.offset = size * share};
}

}  // namespace galvo
