#include "netlist/bondgraph/bond_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <numeric>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "expr/binder.hpp"
#include "netlist/bondgraph/element_rules.hpp"
#include "netlist/bondgraph/fields.hpp"

namespace galvo::bonds {
namespace {

using Id = Netlist::Id;

/// The dimension of an element's `value` in a domain.
Dimension value_dimension(Kind kind, Domain domain) {
  const bool circuit = effort_is_across(domain);
  const Dimension effort =
      quantity(domain, circuit ? Variable::Across : Variable::Through).dimension;
  const Dimension flow = quantity(domain, circuit ? Variable::Through : Variable::Across).dimension;
  return std::array{effort, flow, flow * si::second / effort, effort * si::second / flow,
                    effort / flow}
      .at(static_cast<std::size_t>(kind));
}

/// A magnetic bond has the units of an electrical one the other way round, so only its name tells
/// it.
bool is_told_by_units(Domain domain) {
  return quantity(domain, Variable::Across).dimension != si::ampere;
}

/// Whether an element with one port has this attribute too.
bool is_plain_law(const FieldLaw& law) {
  return law.attribute == "value" || std::ranges::any_of(law_names, [&](const LawName& each) {
           return each.kind == law.kind && each.attribute == law.attribute;
         });
}

class Reader {
 public:
  Reader(const Netlist& written, Report& report) : written_(written), report_(report) {}

  BondFile run() {
    std::vector<Id> bonds;
    for (Id element = 1; element < written_.size(); element = written_.end(element)) {
      const auto tag = written_.tag(element);
      if (tag == "bond") {
        bonds.push_back(element);
      } else if (tag == "param" || tag == "table" || tag == "transient" || tag == "probe" ||
                 tag == "ac" || tag == "noise" || tag == "include" || tag == "signal" ||
                 tag == "sampled") {
        file_.others.push_back(element);
        if (tag == "param")
          file_.parameters.emplace(written_.find(element, "name").value_or(Excerpt{}).text,
                                   element);
      } else {
        add_vertex(element);
      }
    }
    for (const Id element : bonds) add_bond(element);
    report_.throw_if_failed();
    for (std::size_t k = 0; k < graph_.vertices.size(); ++k) check_bonds(k);
    report_.throw_if_failed();
    find_domains();
    report_.throw_if_failed();
    check_causality();
    return std::move(file_);
  }

 private:
  [[nodiscard]] std::string describe(std::size_t vertex) const {
    return bonds::describe(graph_.vertices[vertex]);
  }
  void error(std::size_t vertex, const std::string& what, std::string help) {
    report_.error(written_.span(file_.elements[vertex]), describe(vertex) + " " + what,
                  std::move(help));
  }

  void check_keys(Id element, std::string_view tag) {
    std::vector<std::string_view> known;
    for (const auto& key : std::ranges::find(element_rules(), tag, &ElementRule::tag)->keys)
      known.push_back(key.name);
    for (std::size_t k = 0; k < written_.attribute_count(element); ++k) {
      const Excerpt key = written_.attribute(element, k).key;
      if (std::ranges::count(known, to_lower(key.text)) > 0) continue;
      Suggestion suggestion(key.text);
      std::vector<std::string> names;
      for (const auto each : known) {
        suggestion.consider(each);
        names.push_back(quote(each));
      }
      report_.error(key.span(), "this element has no attribute " + quote(key.text),
                    suggestion.help("its attributes are " + join_words(names)));
    }
    if (written_.end(element) > element + 1)
      report_.error(written_.span(element + 1), "this cannot stand inside another element",
                    "end that one with '/>'");
  }

  void add_vertex(Id element) {
    std::string_view tag = written_.tag(element);
    if (tag == "mtf" || tag == "mgy" || tag == "mse" || tag == "msf") tag.remove_prefix(1);
    const auto* const found = std::ranges::find_if(
        tags, [&](std::string_view each) { return equal_ignoring_case(each, tag); });
    const auto name = written_.find(element, "name");
    if (found == tags.end()) {
      return report_.error(written_.span(element),
                           fmt::format("a bond graph has no element <{}>", tag),
                           "it holds Se, Sf, R, C, I, TF, GY, junction and bond, and param, table, "
                           "subcircuit, instance, repeat, transient, ac and probe");
    }
    if (!name || name->text.empty())
      return report_.error(written_.span(element), "this element has no 'name'",
                           "add name=\"...\", for its bonds to use");
    Vertex vertex{static_cast<Kind>(found - tags.begin()), std::string(name->text), {}};
    for (const FieldLaw& law : field_laws) {
      const auto text =
          law.kind == vertex.kind ? written_.find(element, law.attribute) : std::nullopt;
      if (text && (!is_plain_law(law) || split_outside_brackets(*text, ";").size() > 1))
        vertex.field = true;
    }
    vertex.amplifier = vertex.kind == Kind::R && written_.find(element, "amplifier");
    check_keys(element, *found);
    const auto type = written_.find(element, "type").value_or(Excerpt{}).text;
    if (vertex.is_junction() && type != "0" && type != "1")
      report_.error(written_.span(element), "junction " + quote(vertex.name) + " needs a type",
                    "write type=\"0\" for a common effort, or type=\"1\" for a common flow");
    if (vertex.is_junction() && type == "1") vertex.kind = Kind::One;
    if (const auto start = written_.find(element, "q0"); start && vertex.kind == Kind::Zero)
      report_.error(start->span(), "a 0-junction has no one displacement",
                    "give 'q0' to a 1-junction or to a C");
    if (!places_.emplace(vertex.name, graph_.vertices.size()).second)
      report_.error(name->span(), "the name " + quote(vertex.name) + " is used twice",
                    "rename one of them");
    graph_.vertices.push_back(vertex);
    file_.elements.push_back(element);
  }

  void add_bond(Id element) {
    check_keys(element, "bond");
    std::vector<std::size_t> ends;
    for (const char* key : {"from", "to"}) {
      const auto name = written_.find(element, key);
      const auto found = name ? places_.find(name->text) : places_.end();
      if (found != places_.end()) {
        ends.push_back(found->second);
        continue;
      }
      Suggestion suggestion(name.value_or(Excerpt{}).text);
      for (const auto& each : places_) suggestion.consider(each.first);
      report_.error(name ? name->span() : written_.span(element),
                    name ? "there is no element or junction " + quote(name->text)
                         : fmt::format("this bond has no '{}'", key),
                    suggestion.help("write <bond from=\"NAME\" to=\"NAME\"/>"));
    }
    if (ends.size() < 2) return;
    if (ends[0] == ends[1])
      return report_.error(written_.span(element),
                           "this bond has both ends on " + describe(ends[0]),
                           "join two different ones");
    graph_.join(ends[0], ends[1]);
    bond_domains_.push_back(named_domain(element));
    const auto stroke = written_.find(element, "stroke");
    const std::string end = to_lower(stroke.value_or(Excerpt{}).text);
    strokes_.push_back(end.empty() ? std::nullopt : std::optional(end == "to"));
    if (stroke && !end.empty() && end != "to" && end != "from")
      report_.error(stroke->span(), "a stroke is at \"from\" or at \"to\"",
                    "it marks the end that is given the effort; it may be left out");
  }

  [[nodiscard]] bool has(std::size_t vertex, std::string_view key) const {
    return written_.find(file_.elements[vertex], key).has_value();
  }

  [[nodiscard]] bool is_two_port_store(std::size_t k) const {
    return std::ranges::any_of(two_port_laws, [&](std::string_view key) { return has(k, key); });
  }

  void check_bonds(std::size_t k) {
    Vertex& vertex = graph_.vertices[k];
    const auto inward = [&](std::size_t bond) { return graph_.bonds[bond].to == k; };
    const auto in = static_cast<std::size_t>(std::ranges::count_if(vertex.bonds, inward));
    const bool two_ports = is_two_port_store(k) || vertex.amplifier;
    std::size_t wanted = vertex.is_element() && !two_ports ? 1 : 2;
    if (vertex.field) wanted = std::max<std::size_t>(vertex.bonds.size(), 1);
    if (vertex.is_junction() ? vertex.bonds.empty() : vertex.bonds.size() != wanted) {
      error(k,
            fmt::format("has {} bond{}", vertex.bonds.size(), vertex.bonds.size() == 1 ? "" : "s"),
            vertex.is_junction() ? "bond it to something, or remove it"
                                 : fmt::format("it takes {}; join several at a junction", wanted));
    } else if (!vertex.is_junction() && !vertex.is_element()) {
      if (in != 1)
        error(k, "needs one bond in and one bond out",
              "the bond into it is port 1; turn one round");
      std::ranges::stable_partition(vertex.bonds, inward);
    } else if (vertex.is_element() && vertex.kind > Kind::Sf && in != wanted) {
      error(k, "has a bond that points away from it",
            "a store or a resistor absorbs power: exchange that bond's 'from' and 'to'");
    }
  }

  std::optional<Domain> named_domain(Id element) {
    const auto named = written_.find(element, "domain");
    if (!named) return std::nullopt;
    for (const Domain domain : all_domains) {
      if (equal_ignoring_case(named->text, galvo::describe(only(domain)))) return domain;
    }
    report_.error(named->span(), quote(named->text) + " is not a domain",
                  "write electrical, translational, rotational, thermal, fluid or magnetic");
    return std::nullopt;
  }

  /// The domain that a vertex names, or else that the unit of its value says.
  std::optional<Domain> stated_domain(std::size_t k) {
    const Vertex& vertex = graph_.vertices[k];
    if (has(k, "domain")) return named_domain(file_.elements[k]);
    if (has(k, "input")) return std::nullopt;  // its value is in another quantity
    const bool friction = has(k, "friction");
    auto value = written_.find(file_.elements[k], friction ? "friction" : "value");
    for (std::size_t link = 0; link < limits::parameter_chain && value; ++link) {
      const auto defined = file_.parameters.find(value->text);
      if (defined == file_.parameters.end()) break;
      value = written_.find(defined->second, "value");
    }
    std::optional<Dimension> dimension;
    try {
      const Syntax syntax = value && vertex.is_element() ? parse_expression(*value) : Syntax();
      if (const auto unit = syntax.ambiguous ? std::nullopt : Names().unit_of(syntax))
        dimension = unit->dimension;
    } catch (const ParseError&) {
      dimension.reset();  // it is reported when the value is bound
    }
    for (const Domain domain : all_domains) {
      if (is_told_by_units(domain) && dimension &&
          dimension == value_dimension(friction ? Kind::Se : vertex.kind, domain))
        return domain;
    }
    return std::nullopt;
  }

  void find_domains() {
    boost::disjoint_sets_with_storage<> sets(graph_.bonds.size());
    for (const Vertex& vertex : graph_.vertices) {
      for (const std::size_t bond : vertex.bonds) {
        if (vertex.is_junction()) sets.union_set(bond, vertex.bonds[0]);
      }
    }
    std::map<std::size_t, std::pair<Domain, std::size_t>> claims;
    // A domain that is named is not overruled by units which it shares with another.
    std::vector<std::size_t> order(graph_.vertices.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [&](std::size_t k) { return has(k, "domain"); });
    const auto stake = [&](std::size_t bond, Domain domain, std::size_t k, bool named) {
      const auto [held, holder] =
          claims.emplace(sets.find_set(bond), std::pair{domain, k}).first->second;
      if (held == domain || (!named && !is_told_by_units(held))) return;
      error(k,
            fmt::format("is {}, but {} is {}", galvo::describe(only(domain)), describe(holder),
                        galvo::describe(only(held))),
            "join two domains through a TF or a GY");
    };
    for (std::size_t bond = 0; bond < graph_.bonds.size(); ++bond) {
      if (const auto domain = bond_domains_[bond])
        stake(bond, *domain, graph_.bonds[bond].to, true);
    }
    for (const std::size_t k : order) {
      const Vertex& vertex = graph_.vertices[k];
      const auto domain = stated_domain(k);
      for (std::size_t port = 0; domain && port < (vertex.field ? vertex.bonds.size() : 1); ++port)
        stake(vertex.bonds[port], *domain, k, has(k, "domain"));
    }
    // A friction, a stop, and the second port of a store whose value varies are mechanical.
    for (std::size_t k = 0; k < graph_.vertices.size(); ++k) {
      const bool stop = (has(k, "min") || has(k, "max")) && !has(k, "amplifier");
      if (stop || has(k, "friction") || is_two_port_store(k))
        claims.emplace(sets.find_set(graph_.vertices[k].bonds.back()),
                       std::pair{Domain::Translational, k});
    }
    for (std::size_t bond = 0; bond < graph_.bonds.size(); ++bond) {
      const auto claim = claims.find(sets.find_set(bond));
      file_.domains.push_back(claim == claims.end() ? Domain::Electrical : claim->second.first);
    }
  }

  void check_causality() {
    for (std::size_t k = 0; k < graph_.vertices.size(); ++k) {
      if (allows(graph_, k, strokes_)) continue;
      std::vector<std::string> ends;
      for (const std::size_t bond : graph_.vertices[k].bonds) {
        if (!strokes_[bond]) continue;
        ends.push_back(quote(graph_.vertices[graph_.bonds[bond].other(k)].name));
        file_.conflict.push_back(bond);
      }
      error(k, "has a causal conflict, in the strokes of its bonds with " + join_words(ends),
            "one bond gives a 0-junction its effort and one gives a 1-junction its flow; leave the "
            "strokes out, and galvo finds them");
    }
    const auto conflict = assign_causality(graph_).conflict;
    // A source that reads a signal may act as a resistor, so only the solver can judge it.
    const auto controlled = [&](std::size_t k) {
      if (graph_.vertices[k].amplifier) return true;
      std::string value;
      for (const auto law : {std::string_view("value"), integral_law(graph_.vertices[k].kind)})
        value += to_lower(written_.find(file_.elements[k], law).value_or(Excerpt{}).text);
      return std::ranges::any_of(
          std::array{"effort(", "flow(", "displacement(", "momentum("},
          [&](const char* word) { return value.find(word) != std::string::npos; });
    };
    if (conflict.empty() || std::ranges::any_of(conflict, controlled)) return;
    std::vector<std::string> others;
    for (std::size_t k = 1; k < conflict.size(); ++k) {
      others.push_back(describe(conflict[k]));
      std::ranges::copy(path_between(graph_, conflict[0], conflict[k]),
                        std::back_inserter(file_.conflict));
    }
    file_.conflict.push_back(graph_.vertices[conflict[0]].bonds[0]);
    const char* const what = graph_.vertices[conflict[0]].kind == Kind::Se ? "effort" : "flow";
    error(conflict[0],
          fmt::format("is in causal conflict: its {} is already decided by {}", what,
                      others.empty() ? "the junctions" : join_words(others)),
          "remove one source, or put an R, a C or an I between them; a drawing of the bond graph "
          "shows the path");
  }

  const Netlist& written_;
  Report& report_;
  BondFile file_;
  BondGraph& graph_ = file_.graph;
  std::map<std::string, std::size_t, std::less<>> places_;
  std::vector<std::optional<bool>> strokes_;
  std::vector<std::optional<Domain>> bond_domains_;  // that the bonds name
};

}  // namespace

BondFile read_bond_file(const Netlist& written, Report& report) {
  return Reader(written, report).run();
}

}  // namespace galvo::bonds
