#include "netlist/bondgraph/bond_lowering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "netlist/bondgraph/element_parts.hpp"
#include "netlist/bondgraph/element_rules.hpp"
#include "netlist/bondgraph/field_parts.hpp"

namespace galvo::bonds {
namespace {

using Id = Netlist::Id;

class Lowerer {
 public:
  Lowerer(const Netlist& written, LoadOptions& options, Report& report, bool for_study)
      : options_(options),
        report_(report),
        for_study_(for_study),
        placed_(written, options, report) {}

  Lowered run() {
    out_.open("netlist", placed_.written.span(0).start);
    copy_attributes(0);
    for (std::size_t k = 0; k < graph_.vertices.size(); ++k) guarded([&] { add_vertex(k); });
    add_loop_transformers();
    for (const Id element : placed_.file.others) {
      out_.open(placed_.written.tag(element), placed_.written.span(element).start);
      guarded([&] { copy_attributes(element); });
    }
    add_probes();
    check_settings();
    for (Assignment& about : options_.about)
      guarded([&] { about = signals_.displaced_node(about); });
    out_.netlist.close(0);
    report_.throw_if_failed();
    return {std::move(out_.netlist), seating()};
  }

 private:
  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (const ParseError& mistake) {
      report_.error(mistake);
    }
  }

  Seating seating() {
    std::vector<Seat> seats;
    for (std::size_t k = 0; k < graph_.vertices.size(); ++k) {
      const Vertex& vertex = graph_.vertices[k];
      for (std::size_t port = 0; !vertex.is_junction() && port < vertex.bonds.size(); ++port) {
        const std::size_t bond = vertex.bonds[port];
        Seat& seat = seats.emplace_back(Seat{
            k, bond, vertex.name, placed_.is_reversed(k) ? 1 - port : port, placed_.site(k, bond)});
        if (port == 0 && vertex.kind == Kind::R && placed_.is_turned(k))
          seat.site = {seat.site.b, seat.site.a, -seat.site.across, -seat.site.through};
        if (!vertex.field) continue;
        seat.part = placed_.port_part(k, port);
        seat.port = 0;
        if (vertex.kind == Kind::R) continue;
        seat.coordinate = placed_.field_coordinate(k, port);
        seat.by_effort = field_law(placed_, k).first.in_effort();
      }
    }
    std::set<std::size_t> started;
    for (std::size_t k = 0; k < graph_.vertices.size(); ++k) {
      const auto start = placed_.find(k, "q0");
      if (start && start->text != "0") started.insert(k);
    }
    return {placed_.file, seats, started};
  }

  void add_vertex(std::size_t k) {
    const Vertex& vertex = graph_.vertices[k];
    add_start_parameter(k);
    if (vertex.is_junction()) return;
    if (!vertex.field) return add_element_part(placed_, k, for_study_, signals_, out_);
    if (vertex.kind == Kind::R) return add_loss_field(placed_, k, signals_, out_);
    add_store_field(placed_, k, out_);
  }

  /// What is left of the settings goes to the netlist, whose parts have other attributes.
  void check_settings() {
    for (const Assignment& set : options_.set) {
      const std::string_view name = trim(set.name);
      const std::size_t dot = name.rfind('.');
      if (dot == std::string_view::npos || placed_.is_parameter(name)) continue;
      const auto vertex = std::ranges::find(graph_.vertices, name.substr(0, dot), &Vertex::name);
      if (vertex == graph_.vertices.end()) continue;
      const auto& keys =
          std::ranges::find(element_rules(), tags.at(static_cast<std::size_t>(vertex->kind)),
                            &ElementRule::tag)
              ->keys;
      const std::string key = to_lower(name.substr(dot + 1));
      std::vector<std::string> known;
      for (const auto& each : std::span(keys).subspan(1)) known.push_back(quote(each.name));
      if (std::ranges::count(known, quote(key)) > 0) continue;
      report_.error(placed_.span(static_cast<std::size_t>(vertex - graph_.vertices.begin())),
                    describe(*vertex) + " has no attribute " + quote(key) + " to set",
                    "its attributes are " + join_words(known));
    }
  }

  void add_loop_transformers() {
    std::size_t count = 0;
    for (const auto& [nodes, ratio, domain] : placed_.network.transformers) {
      const std::string_view tag = coupling_tag(domain, domain);
      out_.begin(tag, placed_.written.span(0).start, fmt::format("junctions_{}", ++count), nodes);
      out_.put_domains(tag, domain, domain);
      out_.put("value", fmt::format("{}", ratio));
    }
  }

  void add_start_parameter(std::size_t k) {
    const auto start = placed_.find(k, "q0");
    if (!start || !placed_.has_start_parameter(k)) return;
    const Vertex& vertex = graph_.vertices[k];
    std::string value(start->text);
    // A parameter has no dimension by which to read "0.5m", so a zero with the unit is added.
    if (parse_expression(*start, [&](std::string_view word) {
          return placed_.is_parameter(word);
        }).ambiguous) {
      const Domain domain = placed_.file.domains[vertex.bonds.back()];
      value += fmt::format(" + 0 {}", quantity(domain, variable_for("q", domain)).unit);
    }
    out_.open("param", placed_.span(k).start);
    out_.put("name", start_parameter(vertex));
    out_.put("value", value, start->start);
  }

  void copy_attributes(Id element) {
    const bool probe = placed_.written.tag(element) == "probe";
    for (std::size_t k = 0; k < placed_.written.attribute_count(element); ++k) {
      const auto [key, value] = placed_.written.attribute(element, k);
      const bool formula =
          placed_.written.tag(element) != "param" && equal_ignoring_case(key.text, "value");
      if (probe && formula && !placed_.written.find(element, "name"))
        out_.netlist.add_attribute({"name", key.start}, value);
      out_.netlist.add_attribute(
          key, {formula ? signals_.restated(value) : std::string(value.text), value.start});
    }
  }

  void add_probes() {
    for (Assignment& probe : options_.probes) {
      if (probe.name.empty()) probe.name = probe.value;
      guarded([&] { probe.value = signals_.restated({probe.value, 0}); });
    }
    if (std::ranges::any_of(placed_.file.others,
                            [&](Id element) { return placed_.written.tag(element) == "probe"; }))
      return;
    std::size_t count = 0;
    const bool stores = std::ranges::any_of(graph_.vertices, [](const Vertex& each) {
      return each.kind == Kind::C || each.kind == Kind::I;
    });
    for (const Vertex& vertex : graph_.vertices) {
      if (vertex.kind < Kind::C || vertex.kind > (stores ? Kind::I : Kind::R) || ++count > 12)
        continue;
      const char* const word = vertex.kind == Kind::I ? "flow" : "effort";
      out_.open("probe", placed_.written.span(0).start);
      out_.put("name", fmt::format("{}({})", word, vertex.name));
      guarded([&] { out_.put("value", signals_.signal(word, vertex.name, {})); });
    }
  }

  LoadOptions& options_;
  Report& report_;
  bool for_study_;
  PlacedGraph placed_;
  const BondGraph& graph_ = placed_.file.graph;
  SignalRestater signals_{placed_};
  LoweredNetlist out_;
};

}  // namespace

Lowered lower(const Netlist& written, LoadOptions& options, Report& report, bool for_study) {
  return Lowerer(written, options, report, for_study).run();
}

}  // namespace galvo::bonds
