#include "model/flatten.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "expr/rewrite.hpp"
#include "model/about.hpp"
#include "model/formula_store.hpp"
#include "model/heat_ports.hpp"
#include "model/named_signals.hpp"
#include "model/open_loop.hpp"
#include "model/outline.hpp"
#include "model/part_store.hpp"
#include "model/probes.hpp"
#include "model/requests.hpp"
#include "model/runs.hpp"
#include "model/schema.hpp"
#include "model/signals.hpp"
#include "model/tables.hpp"
#include "model/value_tape.hpp"
#include "model/vocabulary.hpp"
#include "model/walk.hpp"

namespace galvo {
namespace {

/// Makes an option a source of its own, so that a message can quote it.
Override as_source(const char* option, const Assignment& assignment, Sources& sources) {
  const Excerpt whole = sources.add(option, assignment.name + "=" + assignment.value);
  return {whole.sub(trim(whole.text.substr(0, assignment.name.size()))),
          whole.sub(trim(whole.text.substr(assignment.name.size() + 1)))};
}

NameOrder read_order(const Netlist& netlist, Report& report) {
  const auto given = netlist.find(0, "case");
  const bool caseless = given && equal_ignoring_case(given->text, "ignore");
  if (given && !caseless && !equal_ignoring_case(given->text, "match"))
    report.error(given->span(), "'case' must be \"match\" or \"ignore\"",
                 "it says how names compare");
  return {caseless};
}

void read_gravity(Netlist::Id element, Scope& scope, const Layout& layout, Bodies& bodies) {
  Context& context = scope.context();
  const Span where = context.netlist.span(element);
  if (const Location earlier = std::exchange(context.gravity_at, where.start);
      earlier != 0 && earlier != where.start) {
    throw ParseError{where,
                     "the netlist already has one, at " + context.network.sources.place(earlier),
                     "give x, y and z in one element"};
  }
  for (std::size_t axis = 0; axis < bodies.gravity.size(); ++axis) {
    const auto text = context.netlist.find(element, axes[axis]);
    if (!text) continue;
    constexpr Dimension acceleration = si::metre / si::second.pow(2);
    SignalNames names(scope, layout);
    bodies.gravity[axis] = scope.bind(*text, acceleration, names).value;
    if (context.formulas == nullptr) continue;
    FormulaNames written(scope, *context.formulas);
    context.formulas->bodies().gravity[axis] = scope.bind(*text, acceleration, written).value;
  }
  const auto is_mass = [](const ComponentType* type) {
    return type->tag == traits(domain_of_motion(false)).tags.grounded_store;
  };
  if (std::ranges::any_of(layout.types, is_mass) ||
      std::ranges::count(layout.types, Behaviour::Body, &ComponentType::behaviour) == 0) {
    context.report.warning(where, "gravity acts only on a <body>, and not on a <mass>",
                           "for the weight of a <mass>, add a <force-source>");
  }
}

void report_unused(const Override& set, Context& context, const Layout& layout, const Scope& top) {
  const NameTable& parts = context.network.part_names;
  const auto name = set.name.text;
  Suggestion suggestion(name);
  top.suggest_parameters(suggestion);
  for (PartId part = 0; part < parts.size(); ++part) suggestion.consider(parts[part]);
  std::string help = suggestion.help("write PARAMETER=VALUE, PART=VALUE or PART.ATTRIBUTE=VALUE");
  if (const auto part = parts.find(name.substr(0, name.rfind('.')))) {
    std::vector<std::string> known;
    for (const auto& spec : layout.types[*part]->attributes) {
      if (spec.need != Need::Internal && spec.role != Role::Structure)
        known.push_back(quote(spec.name));
    }
    help = fmt::format("the attributes of {} are {}", quote(parts[*part]), join_words(known));
  }
  context.report.error(set.name.span(), "there is no parameter, part or attribute " + quote(name),
                       help);
}

/// A transducer's force is the derivative of its law by `x`. One that reads its mover as a signal
/// would put no load on it.
void require_own_variables(Network& network) {
  for (PartId part = 0; part < network.part_count(); ++part) {
    const Signature& signature = network.signature(part);
    for (std::size_t k = 0; signature.inputs > 0 && k < signature.shapes.size(); ++k) {
      const AttributeSpec& law = signature.type->attributes[k];
      if (law.role != Role::Law || (law.port == 0 && !law.with_mover) ||
          signature.shapes[k] == absent)
        continue;
      const NodeId mover = network.port(part, signature.ports.size() - 1).first;
      for (const Expr input : symbols_of(network.pool[signature.shapes[k]], uses(Kind::Input))) {
        const Signal read =
            network.signals[network.inputs[network.parts[part].inputs + input.index()]];
        if (read.type != Signal::Type::AcrossIntegral || read.a != mover) continue;
        throw ParseError{
            network.span(part),
            fmt::format("the '{}' of {} reads its mover as a signal, so it would exert no force",
                        law.name, network.describe(part)),
            "write the mover's displacement as a bare x"};
      }
    }
  }
}

/// An element that says what to do with the model. Any other is passed over.
void read_experiment(Netlist::Id element, Scope& scope, Layout& layout, std::string_view tag) {
  if (tag == "transient") read_transient(element, scope);
  if (tag == "ac") read_ac(element, scope);
  if (tag == "noise") read_noise_temperature(element, scope, layout);
  if (tag == "vary") read_vary(element, scope);
  if (tag == "analysis" || tag == "measure" || tag == "tolerance") read_request(element, scope);
}

void add_given_probes(Context& context, const std::vector<Assignment>& given, const char* option,
                      Scope& scope, ProbeList& probes) {
  for (const auto& probe : given) {
    const Override written = as_source(option, probe, context.network.sources);
    try {
      probes.add(written.name, written.value, std::nullopt, scope);
    } catch (const ParseError& mistake) {
      context.report.error(mistake);
    }
  }
}

void add_overrides(Context& context, const LoadOptions& options, const Revision* revision) {
  for (const auto& set : options.set) {
    const bool own = revision == nullptr || context.overrides.size() < revision->own_sets;
    context.overrides.push_back(
        as_source(own ? "--set" : revision->setter, set, context.network.sources));
  }
}

void fill_network(Context& context, const LoadOptions& options, const Revision* revision) {
  const Netlist& netlist = context.netlist;
  Network& network = context.network;
  Report& report = context.report;
  network.options.loop = options.loop;
  const bool revised = revision != nullptr;
  if (revised) {
    context.tape = revision->tape;
    for (auto& [name, dial] : revision->dials) context.dials.emplace(name, &dial);
  }
  add_overrides(context, options, revision);
  network.title = netlist.find(0, "title").value_or(Excerpt{}).text;
  load_tables(context, revised ? &revision->tables : nullptr);
  check_size(context);
  if (!revised && !network.outline) network.outline = std::make_shared<Outline>();
  Layout layout = lay_out(context);

  std::optional<FormulaStore> formulas;
  if (!revised && network.parts.size() <= network.most_parts_in_symbols)
    context.formulas = &formulas.emplace(context, layout);
  NamedSignals named(context, layout);
  open_signal(context, options.loop);
  PartStore parts(context, layout);
  ProbeList probes(context, layout);
  auto placed = layout.placed.begin();
  PartId part = 0;
  const bool keeps_probes = options.probes.empty() || (revised && revision->keeps_probes);
  walk(context, [&](Netlist::Id element, Scope& scope) {
    const auto tag = netlist.tag(element);
    if (find_component(tag) != nullptr) {
      if (*placed++) parts.add(element, part++, scope);
    } else if (tag == "gravity") {
      read_gravity(element, scope, layout, parts.bodies());
    } else if (tag != "probe") {
      read_experiment(element, scope, layout, tag);
    } else if (const auto value = netlist.find(element, "value");
               value && keeps_probes && options.loop.empty()) {
      probes.add(netlist.find(element, "name"), *value, netlist.find(element, "unit"), scope);
    }
  });

  if (!options.loop.empty() && !report.failed()) {
    require_loop(context, options.loop);
    if (keeps_probes) probes.add("loop", context.loop_gain);
  }
  const Frame top;
  Scope scope(context, 0, nullptr, top);
  add_given_probes(context, options.probes, revised ? "--measure" : "--probe", scope, probes);
  for (const Override& set : context.overrides) {
    if (!set.used && !layout.lost.contains(set.name.text))
      report_unused(set, context, layout, scope);
  }
  if (network.parts.empty() && network.named.empty() && !report.failed()) {
    report.error(netlist.span(0), "the netlist has no parts",
                 "add some, such as <resistor name=\"R\" nodes=\"a 0\" value=\"1k\"/>; a "
                 "subcircuit needs an <instance>");
  }
  if (!report.failed()) context.lone_ks.check(report);
  report.throw_if_failed();
  try {
    named.finish(parts.bodies());
    parts.finish();
    require_own_variables(network);
    for (const auto& given : options.about)
      read_about(as_source("about", given, network.sources), scope);
    probes.finish(parts.bodies());
    Mechanism mechanism = parts.describe_mechanism();
    if (formulas && !report.failed()) formulas->finish(mechanism);
    if (!mechanism.bodies.empty())
      network.mechanism = std::make_shared<const Mechanism>(std::move(mechanism));
    if (context.tape != nullptr) context.tape->compile(context.scratch);
  } catch (const ParseError& mistake) {
    report.error(mistake);
  }
  report.throw_if_failed();
}

/// The numbers with a lone K that their uses show to be kelvin. Each may show that others are, so
/// the netlist is bound until no more are found.
std::set<Location> find_kelvins(const Netlist& netlist, const LoadOptions& options,
                                const Network& network, const Revision* revision) {
  std::set<Location> kelvins;
  for (bool more = true; more;) {
    Network trial{.sources = network.sources, .order = network.order, .most_parts_in_symbols = 0};
    Report ignored(trial.sources);
    Context context{netlist, trial, ignored};
    context.lone_ks.kelvins = kelvins;
    Dials unturned;
    std::optional<Tables> tables = revision == nullptr ? std::nullopt : revision->tables;
    const Revision all_probes{unturned, tables, revision != nullptr && revision->keeps_probes};
    try {
      fill_network(context, options, &all_probes);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the real binding reports it
    }
    more = context.lone_ks.kelvins.size() > kelvins.size();
    kelvins = std::move(context.lone_ks.kelvins);
  }
  return kelvins;
}

}  // namespace

void flatten(const Netlist& written, const LoadOptions& options, Network& network, Report& report,
             const Revision* revision, int generic_set, const SpinAngles* spin_angles) {
  network.order = read_order(written, report);
  auto extended = with_heat_sources(written);
  if (!options.loop.empty()) extended = with_loop_test(extended ? *extended : written);
  const Netlist& netlist = extended ? *extended : written;
  check_schema(netlist, report);
  Context context{netlist, network, report};
  context.generic_set = generic_set;
  context.spin_angles = spin_angles;
  const auto has_k = [](const Assignment& each) {
    return each.value.find('K') != std::string::npos;
  };
  const bool in_options =
      std::ranges::any_of(options.set, has_k) || std::ranges::any_of(options.probes, has_k);
  if (may_have_lone_kelvins(netlist) || (in_options && speaks_of_temperature(netlist)))
    context.lone_ks.kelvins = find_kelvins(netlist, options, network, revision);
  fill_network(context, options, revision);
}

}  // namespace galvo
