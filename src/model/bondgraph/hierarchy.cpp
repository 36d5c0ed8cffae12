#include "model/bondgraph/hierarchy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/tables.hpp"
#include "model/walk.hpp"
#include "netlist/bondgraph/bond_file.hpp"
#include "netlist/bondgraph/fields.hpp"
#include "netlist/bondgraph/signal_calls.hpp"

namespace galvo::bonds {
namespace {

using Id = Netlist::Id;

bool is_structure(std::string_view tag) {
  return tag == "subcircuit" || tag == "instance" || tag == "repeat";
}

/// A copy whose subcircuits have no ports. The walk then joins nothing, as bonds do that here.
Netlist without_ports(const Netlist& written) {
  Netlist copy;
  std::vector<Id> open;
  for (Id element = 0; element < written.size(); ++element) {
    open.push_back(copy.open(written.tag(element), written.span(element).start));
    for (std::size_t k = 0; k < written.attribute_count(element); ++k) {
      const auto [key, value] = written.attribute(element, k);
      if (written.tag(element) != "subcircuit" || !equal_ignoring_case(key.text, "ports"))
        copy.add_attribute(key, value);
    }
    for (; !open.empty() && written.end(open.back()) == element + 1; open.pop_back())
      copy.close(open.back());
  }
  return copy;
}

/// Whether `word` is a variable of the law that an element's attribute gives.
bool is_own_variable(std::string_view tag, std::string_view key, std::string_view word) {
  const auto gives = [&](Kind kind, std::string_view attribute) {
    return equal_ignoring_case(tags.at(static_cast<std::size_t>(kind)), tag) &&
           equal_ignoring_case(attribute, key);
  };
  const bool numbered = word.size() > 1 && std::ranges::all_of(word.substr(1), is_digit);
  return std::ranges::any_of(
             law_names,
             [&](const LawName& law) {
               return gives(law.kind, law.attribute) &&
                      (law.variable == word || (law.attribute == "flux" && word == "q"));
             }) ||
         (numbered && std::ranges::any_of(field_laws, [&](const FieldLaw& law) {
            return !law.is_matrix && gives(law.kind, law.attribute) &&
                   word.starts_with(law.variable);
          }));
}

class Flattener {
 public:
  Flattener(const Netlist& written, LoadOptions& options, const Sources& sources)
      : written_(written), options_(options), walked_(without_ports(written)) {
    network_.sources = sources;
  }

  FlatGraph run() {
    check_structure();
    for (const Assignment& set : options_.set) {
      const Excerpt whole = network_.sources.add("--set", set.name + "=" + set.value);
      context_.overrides.push_back({whole.sub(trim(whole.text.substr(0, set.name.size()))),
                                    whole.sub(trim(whole.text.substr(set.name.size() + 1)))});
    }
    load_tables(context_, nullptr);
    check_size(context_);
    copy_definitions();
    walk(context_, [&](Id element, Scope& scope) { visit(element, scope); });
    check_ports();
    report_.throw_if_failed();
    result_.netlist.close(0);
    std::erase_if(options_.set, [&](const Assignment& set) {
      return !shared_.contains(trim(set.name)) &&
             std::ranges::any_of(context_.overrides, [&](const Override& each) {
               return each.used && each.name.text == trim(set.name);
             });
    });
    return std::move(result_);
  }

 private:
  void check_structure() {
    for (Id element = 1; element < written_.size(); ++element) {
      const auto tag = written_.tag(element);
      if (!is_structure(tag)) {
        if (written_.end(element) > element + 1)
          report_.error(written_.span(element + 1), "this cannot stand inside another element",
                        "end that one with '/>'");
        continue;
      }
      for (const auto key : split_list(tag == "repeat"     ? "index from to"
                                       : tag == "instance" ? "name of"
                                                           : "name")) {
        if (!written_.find(element, key))
          report_.error(written_.span(element), fmt::format("this <{}> has no '{}'", tag, key),
                        fmt::format("add {}=\"...\"", key));
      }
      if (const auto of = written_.find(element, "of");
          of && of->text.find('{') != std::string_view::npos)
        report_.error(of->span(), "in a bond graph, 'of' cannot hold braces",
                      "write an <instance> for each subcircuit");
      if (const auto nodes = written_.find(element, "nodes"))
        report_.error(nodes->span(), "a bond graph has no 'nodes'",
                      R"(bond to a port of the instance, as in <bond from="E" to="S1.in"/>)");
    }
    report_.throw_if_failed();
  }

  void copy(Id element) {
    result_.netlist.open(written_.tag(element), written_.span(element).start);
    for (std::size_t k = 0; k < written_.attribute_count(element); ++k)
      result_.netlist.add_attribute(written_.attribute(element, k).key,
                                    written_.attribute(element, k).value);
  }

  /// The root, its own parameters, and every table.
  void copy_definitions() {
    copy(0);
    for (Id element = 1; element < written_.size(); element = written_.end(element)) {
      const auto name = written_.find(element, "name").value_or(Excerpt{}).text;
      if (written_.tag(element) != "param" || name.find('{') != std::string_view::npos) continue;
      copy(element);
      shared_.emplace(name);
    }
    for (Id element = 1; element < written_.size(); ++element) {
      if (written_.tag(element) == "table") copy(element);
    }
  }

  /// The name in the flat graph of a parameter, which is defined there at its first use.
  std::string parameter(const Scope::Origin& origin) {
    if (!origin.local && shared_.contains(origin.name)) return origin.name;
    Expr& known = *origin.formula;  // its place among `names_`
    if (known) return names_[static_cast<std::size_t>(known.value())];
    // The turns of a repeat each have a parameter of this name.
    std::string name = origin.name;
    int& count = uses_[name];
    while (shared_.contains(name) || !local_.insert(name).second)
      name = fmt::format("{}_{}", origin.name, ++count);
    known = context_.scratch.constant(static_cast<double>(names_.size()));
    names_.push_back(name);
    const std::string value =
        origin.text ? restated(*origin.text, *origin.scope, {}, {}, &known) : "";
    result_.netlist.open("param", origin.where);
    result_.netlist.add_attribute({"name", origin.where}, {name, origin.where});
    if (origin.text)
      result_.netlist.add_attribute({"value", origin.where}, {value, origin.where, 5});
    return name;
  }

  /// A formula in the names of the flat graph. The parameter that is `defining` is passed over.
  std::string restated(Excerpt written, Scope& scope, std::string_view tag, std::string_view key,
                       const Expr* defining = nullptr) {
    std::string storage;
    std::string text(scope.expand(written, storage).text);
    std::string masked = text;  // with a plain name in place of each signal
    std::map<std::size_t, std::pair<std::size_t, std::string>, std::greater<>> edits;
    for (const SignalCall& call : signal_calls(text)) {
      const auto start = static_cast<std::size_t>(call.whole.data() - text.data());
      masked.replace(start, call.whole.size(), fmt::format("{:<{}}", "t", call.whole.size()));
      if (!call.name.empty())
        edits[static_cast<std::size_t>(call.name.data() - text.data())] = {0, scope.frame().prefix};
    }
    const std::function<void(const Syntax&)> rename = [&](const Syntax& syntax) {
      std::ranges::for_each(syntax.operands, rename);
      if (syntax.form != Syntax::Form::Name || is_own_variable(tag, key, syntax.word)) return;
      const auto origin = scope.origin(syntax.word, defining);
      if (!origin && !scope.is_parameter(syntax.word)) return;
      edits[static_cast<std::size_t>(syntax.word.data() - masked.data())] = {
          syntax.word.size(),
          origin ? parameter(*origin) : fmt::format("({})", scope.integer({syntax.word}))};
    };
    for (const Excerpt piece :
         split_outside_brackets({masked, written.start, written.span().length}, ",;")) {
      if (piece.text.empty()) continue;
      rename(
          parse_expression(piece, [&](std::string_view name) { return scope.is_parameter(name); }));
    }
    for (const auto& [start, edit] : edits) text.replace(start, edit.first, edit.second);
    return text;
  }

  void enter(Id instance, Scope& inner) {
    const std::string& prefix = inner.frame().prefix;
    const std::string name = prefix.substr(0, prefix.size() - 1);
    const Excerpt of = written_.find(instance, "of").value_or(Excerpt{});
    const Id definition = inner.subcircuit(of).first;
    if (!result_.instances.emplace(name, written_.find(definition, "name").value_or(Excerpt{}).text)
             .second) {
      throw ParseError{written_.span(instance), "the name " + quote(name) + " is used twice",
                       "rename one; in a repeat, put the index in the name, as in S{k}"};
    }
    const Excerpt ports = written_.find(definition, "ports").value_or(Excerpt{});
    for (const auto port : split_list(ports.text))
      ports_.emplace(prefix + std::string(port), ports.sub(port));
  }

  void visit(Id element, Scope& scope) {
    const auto tag = written_.tag(element);
    if (tag == "instance") return enter(element, scope);
    if (tag == "table" || tag == "include") return;
    const std::string& prefix = scope.frame().prefix;
    if ((tag == "signal" || tag == "sampled") && !prefix.empty()) {
      throw ParseError{
          written_.span(element), "a bond graph's subcircuit cannot hold a signal",
          "move it out of the subcircuit, and read the instance's elements from there"};
    }
    const auto expanded = [&](Excerpt text) {
      std::string storage;
      return std::string(scope.expand(text, storage).text);
    };
    // A parameter is added as it is met, so the element is opened last.
    std::vector<std::string> values;
    for (std::size_t k = 0; k < written_.attribute_count(element); ++k) {
      const auto [key, value] = written_.attribute(element, k);
      const std::string word = to_lower(key.text);
      const bool end = tag == "bond" && (word == "from" || word == "to");
      values.push_back(end || word == "name"  ? prefix + expanded(value)
                       : holds_formulas(word) ? restated(value, scope, tag, word)
                                              : expanded(value));
      if (tag == "noise" && word == "parts") {
        const std::string names = std::exchange(values.back(), {});
        for (const auto name : split_list(names)) values.back().append(prefix).append(name) += ' ';
      }
      if (end) ends_.emplace_back(values.back(), prefix.size(), value.span());
      if (tag == "junction" && word == "name") junctions_.insert(values.back());
    }
    Netlist& out = result_.netlist;
    const Location where = written_.span(element).start;
    out.open(tag, where);
    if (const auto value = written_.find(element, "value");
        tag == "probe" && value && !written_.find(element, "name"))
      out.add_attribute({"name", where}, {prefix + expanded(*value), value->start});
    for (std::size_t k = 0; k < values.size(); ++k) {
      const auto [key, value] = written_.attribute(element, k);
      out.add_attribute(
          key, {values[k], value.start, values[k] == value.text ? 0 : value.span().length});
    }
  }

  /// Each port is a junction, and a bond from outside an instance reaches only those.
  void check_ports() {
    for (const auto& [name, written] : ports_) {
      if (!junctions_.contains(name))
        report_.error(written.span(), "port " + quote(written.text) + " is not a junction",
                      "give the subcircuit a <junction> of that name");
    }
    for (const auto& [name, own, where] : ends_) {
      const std::size_t dot = name.rfind('.');
      const bool inside =
          dot != std::string::npos && dot >= own && result_.instances.contains(name.substr(0, dot));
      if (!inside || ports_.contains(name)) continue;
      std::vector<std::string> known;
      const std::string prefix = name.substr(0, dot + 1);
      for (auto each = ports_.lower_bound(prefix);
           each != ports_.end() && each->first.starts_with(prefix); ++each)
        known.push_back(quote(each->first));
      report_.error(where, quote(name) + " is not a port",
                    known.empty() ? "list it in the subcircuit's 'ports'"
                                  : "bond to " + join_words(known, "or"));
    }
  }

  const Netlist& written_;
  LoadOptions& options_;
  Netlist walked_;
  Network network_;
  Report report_{network_.sources};
  Context context_{walked_, network_, report_};
  FlatGraph result_;
  std::set<std::string, std::less<>> shared_;  // the root's parameters
  std::set<std::string> local_;
  std::map<std::string, int> uses_;
  std::vector<std::string> names_;
  std::map<std::string, Excerpt> ports_;
  std::set<std::string> junctions_;
  /// The full name at each end of a bond, and the length of the prefix of where it is written.
  std::vector<std::tuple<std::string, std::size_t, Span>> ends_;
};

}  // namespace

FlatGraph flatten_graph(const Netlist& written, LoadOptions& options, const Sources& sources) {
  for (Id element = 1; element < written.size(); ++element) {
    if (is_structure(written.tag(element))) return Flattener(written, options, sources).run();
  }
  return {written, {}};
}

}  // namespace galvo::bonds
