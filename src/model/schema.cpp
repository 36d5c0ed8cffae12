#include "model/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "physics/port_domains.hpp"

namespace galvo {
namespace {

using Key = ElementRule::Key;
using Rule = ElementRule;
using Rules = ElementRules;

Rules make_rules() {
  const Key name{"name", "its name", true};
  const Key nodes{"nodes", "the nodes that it joins", true};
  const Key file{"file", "the file's path", true};
  Rules rules = {
      {"netlist",
       {{{"version", "the format version"},
         {"title", "a title"},
         {"case", "'match' or 'ignore', for names"}},
        true}},
      {"param", {{name, {"value", "its value"}}}},
      {"signal", {{name, {"value", "what it stands for", true}}}},
      {"sampled",
       {{name,
         {"value", "what it takes at each tick", true},
         {"period", "the time between ticks", true},
         {"initial", "its value before the first tick"},
         {"offset", "the time of the first tick"}}}},
      {"subcircuit", {{name, {"ports", "the nodes that it shares"}}, true}},
      {"instance",
       {{name, {"of", "the subcircuit to use", true}, {"nodes", nodes.summary}}, false, true}},
      {"repeat",
       {{{"index", "the counter's name", true},
         {"from", "the first value", true},
         {"to", "the last value", true}},
        true}},
      {"include",
       {{{"file", "the file's path"}, {"library", "a subcircuit that comes with galvo"}}}},
      {"gravity",
       {{{"x", "the acceleration along x"},
         {"y", "the acceleration along y"},
         {"z", "the acceleration along z"}}}},
      {"table",
       {{name,
         file,
         {"column", "the column of values"},
         {"arguments", "1 or 2"},
         {"interpolation", "'linear' or 'smooth'"},
         {"outside", "'level' or 'straight', past its ends"},
         {"symmetry", "'odd' or 'even', to mirror it in its first argument"}}}},
      {"transient",
       {{{"stop", "the end time"},
         {"from", "the time of the first row"},
         {"points", "the number of rows"},
         {"start", "'rest' or 'steady'"}}}},
      {"noise",
       {{{"temperature", "that of thermal noise", true},
         {"parts", "those that have it, if not all"}}}},
      {"probe",
       {{{"name", "the column's name"},
         {"value", "what to record", true},
         {"unit", "the column's unit"}}}},
  };
  const std::vector<Key> series = {{"values", "a list"},
                                   {"from", "the start of a range"},
                                   {"to", "its end"},
                                   {"points", "how many values it has"},
                                   {"spacing", "'linear' or 'log'"}};
  rules["ac"].keys = rules["vary"].keys = rules["analysis"].keys = series;
  rules["analysis"].keys.insert(
      rules["analysis"].keys.end(),
      {{"kind", "op, dc, tran, ac, noise, fft, tf, pz, sens, four, hb or sp", true},
       {"outputs", "its probes, with ';' between them"},
       {"input", "the source that drives it"},
       {"load", "the source at its output"},
       {"set", "NAME=VALUE, for this analysis alone"},
       {"of", "the values that a sensitivity is to, or the sources of the ports"},
       {"impedances", "those of the ports, in ohms"},
       {"along", "where a sensitivity is taken: 'op', 'dc' or 'tran'"},
       {"start", "the time of a transform's first sample"},
       {"stop", "the time a sample after its last"},
       {"samples", "how many it takes"},
       {"window", "the name of its window"},
       {"relative", "1 to scale its largest line to 1"},
       {"fundamental", "the frequency of its signal"},
       {"lowest", "the least frequency of a spur"},
       {"highest", "the greatest of a spur or a harmonic"},
       {"roots", "'poles', 'zeros' or 'both'"},
       {"harmonics", "how many to give"},
       {"periods", "how many of the last to take"}});
  rules["measure"].keys = {
      name, {"value", "the measure", true}, {"for", "'tran', 'ac', 'dc', 'op', 'noise' or 'fft'"}};
  rules["tolerance"].keys = {name, {"value", "its spread, as in 5% or 5%:normal", true}};
  rules["ac"].keys.push_back({"columns", "what to give of each response"});
  rules["vary"].keys.insert(rules["vary"].keys.end(), {name, {"for", "'all' or 'steady'"}});
  for (const auto& type : catalogue()) {
    auto& keys = rules[type.tag].keys;
    keys.push_back(name);
    if (type.wiring == Wiring::Linking) keys.push_back({"inductors", "the two inductors", true});
    if (type.wiring < Wiring::Linking) keys.push_back(nodes);
    if (takes_domains(type)) keys.push_back({"domains", "those of its two ports"});
    for (const auto side : split_list(type.side_terminals))
      keys.push_back({side, "the thermal node that its loss flows into"});
    for (const auto& attribute : type.attributes) {
      if (attribute.need != Need::Internal) keys.push_back({attribute.name, attribute.summary});
    }
  }
  return rules;
}

/// What people call things that galvo calls something else.
std::string_view usual_name(std::string_view word) {
  static const std::map<std::string_view, std::string_view> names = {{"r", "resistor"},
                                                                     {"c", "capacitor"},
                                                                     {"l", "inductor"},
                                                                     {"coil", "inductor"},
                                                                     {"battery", "voltage-source"},
                                                                     {"source", "voltage-source"},
                                                                     {"vsource", "voltage-source"},
                                                                     {"isource", "current-source"},
                                                                     {"dashpot", "damper"},
                                                                     {"flywheel", "inertia"},
                                                                     {"tran", "transient"},
                                                                     {"simulate", "transient"},
                                                                     {"simulation", "transient"},
                                                                     {"output", "probe"},
                                                                     {"plot", "probe"},
                                                                     {"resistance", "value"},
                                                                     {"capacitance", "value"},
                                                                     {"inductance", "value"},
                                                                     {"stiffness", "value"},
                                                                     {"damping", "value"},
                                                                     {"mass", "value"},
                                                                     {"voltage", "value"},
                                                                     {"current", "value"},
                                                                     {"force", "value"},
                                                                     {"ratio", "value"},
                                                                     {"id", "name"},
                                                                     {"end", "stop"},
                                                                     {"time", "stop"},
                                                                     {"duration", "stop"},
                                                                     {"steps", "points"},
                                                                     {"step", "points"},
                                                                     {"dt", "points"}};
  const auto found = names.find(to_lower(word));
  return found == names.end() ? std::string_view() : found->second;
}

class Checker {
 public:
  Checker(const Netlist& netlist, Report& report) : netlist_(netlist), report_(report) {}

  void check(Netlist::Id element) {
    const Rules& rules = element_rules();
    const auto tag = netlist_.tag(element);
    const auto rule = rules.find(tag);
    if (rule == rules.end()) return unknown_tag(element, rules);
    if (tag == "netlist" && element != 0) {
      report_.error(netlist_.span(element), "a <netlist> cannot stand inside another",
                    "use <subcircuit> or <include>");
    }
    check_keys(element, rule->second);
    if (!rule->second.holds_elements && netlist_.end(element) > element + 1) {
      report_.error(netlist_.span(element + 1),
                    describe(netlist_, element) + " cannot hold other elements",
                    "end it with '/>', and give its values as attributes");
      return;
    }
    for (auto child = element + 1; child < netlist_.end(element); child = netlist_.end(child))
      check(child);
  }

 private:
  void unknown_tag(Netlist::Id element, const Rules& rules) {
    const auto tag = netlist_.tag(element);
    Suggestion suggestion(rules.contains(usual_name(tag)) ? usual_name(tag) : tag);
    for (const auto& rule : rules) suggestion.consider(rule.first);
    std::string help = suggestion.help("docs/netlist.md and docs/components.md list the tags");
    for (Netlist::Id other = 0; other < netlist_.size(); ++other) {
      const auto name =
          netlist_.tag(other) == "subcircuit" ? netlist_.find(other, "name") : std::nullopt;
      if (name && equal_ignoring_case(name->text, tag))
        help = fmt::format("use a subcircuit with <instance of=\"{}\" .../>", name->text);
    }
    if (tag == "ground" || tag == "node" || tag == "wire") {
      help = "remove it: parts are joined by naming the same node, and node 0 is ground";
    }
    report_.error(netlist_.span(element), fmt::format("there is no element <{}>", tag), help);
  }

  void check_keys(Netlist::Id element, const Rule& rule) {
    std::string meant;
    for (std::size_t k = 0; k < netlist_.attribute_count(element); ++k) {
      const Excerpt key = netlist_.attribute(element, k).key;
      const bool known = std::ranges::any_of(
          rule.keys, [&](const Key& each) { return equal_ignoring_case(each.name, key.text); });
      for (std::size_t earlier = 0; earlier < k; ++earlier) {
        const auto other = netlist_.attribute(element, earlier).key.text;
        if (known ? equal_ignoring_case(other, key.text) : other == key.text) {
          report_.error(
              key.span(),
              fmt::format("{} has {} twice", describe(netlist_, element), quote(key.text)),
              "remove one of them");
        }
      }
      const bool of_xml = key.text.starts_with("xml") || key.text.starts_with("xsi:");
      if (!known && !rule.takes_any_key && !of_xml) meant = unknown_key(element, rule, key);
    }
    for (const Key& key : rule.keys) {
      if (!key.required || key.name == meant) continue;
      if (const auto value = netlist_.find(element, key.name); !value || value->text.empty()) {
        report_.error(netlist_.span(element),
                      fmt::format("{} has no '{}'", describe(netlist_, element), key.name),
                      fmt::format("add {}=\"...\": {}", key.name, key.summary));
      }
    }
  }

  std::string unknown_key(Netlist::Id element, const Rule& rule, Excerpt key) {
    const auto find = [&](std::string_view name) {
      return std::ranges::find(rule.keys, name, &Key::name);
    };
    Suggestion suggestion(find(usual_name(key.text)) == rule.keys.end() ? key.text
                                                                        : usual_name(key.text));
    std::vector<std::string> names;
    for (const Key& each : rule.keys) {
      suggestion.consider(each.name);
      names.push_back(quote(each.name));
    }
    const auto best = find(suggestion.best());
    std::string help = best == rule.keys.end()
                           ? "its attributes are " + join_words(names)
                           : fmt::format("did you mean '{}', {}?", best->name, best->summary);
    if (key.text == "unit" || key.text == "units")
      help = "write the unit in the value: value=\"10 mH\"";
    report_.error(
        key.span(),
        fmt::format("{} has no attribute {}", describe(netlist_, element), quote(key.text)), help);
    return suggestion.best();
  }

  const Netlist& netlist_;
  Report& report_;
};

}  // namespace

const ElementRules& element_rules() {
  static const Rules rules = make_rules();
  return rules;
}

void check_schema(const Netlist& netlist, Report& report) { Checker(netlist, report).check(0); }

std::string describe(const Netlist& netlist, Netlist::Id element) {
  const auto name = netlist.find(element, "name");
  if (!name || name->text.empty()) return fmt::format("<{}>", netlist.tag(element));
  return fmt::format("{} {}", netlist.tag(element), quote(name->text));
}

}  // namespace galvo
