#include "convert/as_netlist.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/load.hpp"
#include "base/markup.hpp"
#include "model/bondgraph/hierarchy.hpp"
#include "netlist/bondgraph/bond_lowering.hpp"
#include "netlist/named_file.hpp"

namespace galvo::conversion {
namespace {

using Id = Netlist::Id;
using Attributes = std::vector<std::pair<std::string, std::string>>;

std::string opening(std::string_view tag, const Attributes& attributes, std::size_t depth) {
  std::string text = fmt::format("{:{}}<{}", "", 2 * depth, tag);
  for (const auto& [key, value] : attributes) text += xml_attribute(key, value);
  return text;
}

class Rewriting {
 public:
  explicit Rewriting(const Network& network) : network_(network), options_(network.options) {
    Report report(sources_);
    netlist_ = read_netlist(network.sources.copy_main(sources_), sources_, report);
    if (netlist_.tag(0) == "bondgraph")
      netlist_ =
          bonds::lower(bonds::flatten_graph(netlist_, options_, sources_).netlist, options_, report)
              .netlist;
    for (const Assignment& set : options_.set) apply(set);
  }

  std::string text() {
    write(0, 0);
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::optional<Id> named(std::string_view name, bool parameter) const {
    for (Id element = 1; element < netlist_.size(); element = netlist_.end(element)) {
      const auto tag = netlist_.tag(element);
      const bool fits =
          parameter ? tag == "param" : tag == "instance" || find_component(tag) != nullptr;
      if (fits &&
          network_.order.same(netlist_.find(element, "name").value_or(Excerpt{}).text, name))
        return element;
    }
    return std::nullopt;
  }

  Attributes& changed(Id element) {
    return changed_.try_emplace(element, written(element)).first->second;
  }

  /// As `--set` does: one law or initial value replaces another.
  void apply(const Assignment& set) {
    const auto name = trim(set.name);
    std::string key = "value";
    auto element = named(name, true);
    const bool whole = element || (element = named(name, false));
    if (const auto dot = name.rfind('.'); !whole && dot != std::string_view::npos) {
      element = named(name.substr(0, dot), false);
      key = name.substr(dot + 1);
    }
    if (!element || (!whole && network_.part_names.find(name))) return refuse(set);
    Attributes& attributes = changed(*element);
    const ComponentType* const type = find_component(netlist_.tag(*element));
    if (type != nullptr && whole) {
      const auto given = std::ranges::find_if(type->attributes, [&](const AttributeSpec& spec) {
        return (spec.role == Role::Drive || spec.signed_value) &&
               netlist_.find(*element, spec.name);
      });
      key = (given == type->attributes.end() ? type->attributes[0] : *given).name;
    }
    std::erase_if(attributes, [&](const auto& each) {
      if (type == nullptr)
        return network_.order.same(each.first, key) ||
               (whole && equal_ignoring_case(each.first, key));
      const std::size_t old = type->find(to_lower(each.first));
      const std::size_t now = type->find(to_lower(key));
      if (std::max(old, now) >= type->attributes.size()) return false;
      const Need need = type->attributes[now].need;
      return old == now || (need <= Need::AtMostOne && type->attributes[old].need == need) ||
             (type->attributes[old].name == "dc" && type->attributes[now].role == Role::Drive);
    });
    attributes.emplace_back(key, trim(set.value));
  }

  static void refuse(const Assignment& set) {
    throw InputError(
        quote(set.name) +
            " is inside a repeat or an instance, so it has no line of its own to change",
        "give it a parameter and set that, or pass --set when you run the result");
  }

  [[nodiscard]] Attributes written(Id element) const {
    Attributes attributes;
    for (std::size_t k = 0; k < netlist_.attribute_count(element); ++k) {
      const auto [key, value] = netlist_.attribute(element, k);
      // The result may be saved anywhere.
      const bool path = netlist_.tag(element) == "table" && equal_ignoring_case(key.text, "file");
      attributes.emplace_back(key.text, path ? identity(resolve_path(value, sources_)).string()
                                             : std::string(value.text));
    }
    return attributes;
  }

  /// Definitions come first, and what to run and record comes last.
  [[nodiscard]] int rank(Id element) const {
    const auto tag = netlist_.tag(element);
    if (tag == "param" || tag == "table") return 0;
    if (tag == "subcircuit") return 1;
    const bool run =
        tag == "transient" || tag == "ac" || tag == "vary" || tag == "analysis" || tag == "measure";
    return run || (tag == "probe" && !inner_probes_) ? 3 : 2;
  }

  std::vector<Id> children(Id parent) {
    std::vector<Id> kept;
    std::set<std::pair<Location, std::string_view>> defined;  // a file may have been included twice
    for (Id element = parent + 1; element < netlist_.end(parent); element = netlist_.end(element)) {
      const auto tag = netlist_.tag(element);
      const Location where = netlist_.span(element).start;
      for (Id inner = element + 1; inner < netlist_.end(element); ++inner)
        inner_probes_ = inner_probes_ || netlist_.tag(inner) == "probe";
      const bool is_output = tag == "probe" || tag == "analysis" || tag == "measure";
      const bool unused = tag == "include" || (is_output && !options_.probes.empty()) ||
                          (tag == "transient" && netlist_.tag(parent) != "repeat" &&
                           where != network_.transient.where.start);
      const Excerpt name = netlist_.find(element, "name").value_or(Excerpt{});
      const bool again = rank(element) < 2 && name.original == 0 && where != 0 &&
                         !defined.emplace(where, name.text).second;
      if (!unused && !again) kept.push_back(element);
    }
    std::ranges::stable_sort(kept, {}, [&](Id element) { return rank(element); });
    return kept;
  }

  void write(Id element, std::size_t depth) {
    const auto change = changed_.find(element);
    text_ += opening(netlist_.tag(element),
                     change == changed_.end() ? written(element) : change->second, depth);
    const auto inside = children(element);
    text_ += inside.empty() ? "/>\n" : ">\n";
    if (inside.empty()) return;
    for (std::size_t k = 0; k < inside.size(); ++k) {
      if (depth == 0 && k > 0 && (rank(inside[k]) != rank(inside[k - 1]) || rank(inside[k]) == 1))
        text_ += '\n';
      write(inside[k], depth + 1);
    }
    for (const Assignment& probe : depth == 0 ? options_.probes : std::vector<Assignment>()) {
      Attributes attributes = {{"value", probe.value}};
      if (!trim(probe.name).empty()) attributes.emplace(attributes.begin(), "name", probe.name);
      text_ += opening("probe", attributes, 1) + "/>\n";
    }
    text_ += fmt::format("{:{}}</{}>\n", "", 2 * depth, netlist_.tag(element));
  }

  const Network& network_;
  LoadOptions options_;
  Sources sources_;
  Netlist netlist_;
  std::map<Id, Attributes> changed_;
  bool inner_probes_ = false;
  std::string text_;
};

}  // namespace

std::string write_as_netlist(const Network& network) { return Rewriting(network).text(); }

bool same_model(const Network& a, const Network& b) {
  const auto name = [](const Probe& probe) { return probe.column.name; };
  return a.terminals == b.terminals && a.numbers == b.numbers && a.signatures == b.signatures &&
         a.transient.stop == b.transient.stop &&
         std::ranges::equal(a.probes, b.probes, {}, name, name);
}

}  // namespace galvo::conversion
