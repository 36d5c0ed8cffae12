#include "galvo/equations.hpp"

#include <algorithm>

#include "analysis/analyses.hpp"
#include "analysis/linear/response.hpp"
#include "analysis/steady/formula_point.hpp"
#include "api/steady_form.hpp"
#include "base/text.hpp"
#include "convert/states/state_pages.hpp"
#include "expr/syntax.hpp"
#include "galvo/kinematics.hpp"
#include "galvo/state_equations.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "symbolic/print/pages.hpp"

namespace galvo {
namespace {

using namespace symbolic;

/// Only the one of `pages` and `record` that the format needs is made.
template <class Pages, class Keys>
std::string write(const Model& model, Format format, const Algebra& algebra, const Pages& pages,
                  const Keys& record) {
  if (format == Format::Json) return render::write_json(record(), algebra);
  if (format == Format::Sympy) return render::write_sympy(record(), algebra, model.title());
  render::Document document = pages();
  document.title = model.title();
  if (format == Format::Text || format == Format::Ascii)
    return render::write_text(document, algebra, format == Format::Text);
  if (format == Format::Html) return render::write_html(document, algebra);
  return render::write_latex(document, algebra, format == Format::LatexDocument);
}

std::string write(const Model& model, Format format, const Responses& found) {
  return write(
      model, format, found.s.algebra(),
      [&] { return render::response_pages(found, model.network()); },
      [&] { return render::response_record(found); });
}

conversion::Attachment attachment_of(conversion::GeneralisedNetwork& generalised) {
  const auto& own = generalised.network.graph;
  return own ? attach_to_own_graph(generalised, own->seating) : attach_to_new_graph(generalised);
}

}  // namespace

Printout state_equations(const Model& model, const StateEquationOptions& options) {
  using namespace conversion;
  if (!options.style.limits.empty()) {
    throw InputError("state equations take no limit, since it may change which stores are states",
                     "take the part out of the model, or set its value to zero");
  }
  Spelling spelling = spelling_for(options.style);
  spelling.sources_vary = true;
  SymbolTable symbol_table(model.network(), spelling);
  Algebra& algebra = symbol_table.algebra();
  static_cast<void>(analysis::check(model.network()));
  check_amplifiers(model.network());
  GeneralisedNetwork generalised =
      generalise(symbol_table, {.whole_fields = true, .limits = true, .in_states = true});
  for (const std::string& name : options.style.keep) static_cast<void>(symbol_table.kept(name));
  StateForm form = state_form(bond_laws(generalised, attachment_of(generalised), options.steps),
                              model.network());
  add_state_matrices(form, algebra);
  if (options.port_hamiltonian) add_port_hamiltonian(form, algebra);
  return {write(
              model, options.style.format, algebra,
              [&] { return state_pages(form, algebra, options.steps); },
              [&] { return state_record(form); }),
          generalised.diagnostics};
}

Printout equations(const Model& model, const EquationOptions& options) {
  const Model restated = options.ode || options.linearise ? steady_form(model) : model;
  if (options.ode &&
      (options.steps || options.hamilton || options.half_derivative || options.formulation)) {
    throw InputError(
        "the differential equation of one signal is the same in every formulation, and is printed "
        "alone",
        "leave out --formulation, --steps, --hamilton and --half-derivative");
  }
  if (options.half_derivative && (options.steps || options.hamilton)) {
    throw InputError("the steps and Hamilton's equations are those of the ordinary Lagrangian",
                     "leave out --half-derivative, or --steps and --hamilton");
  }
  if (options.newton_euler && (options.ode || options.half_derivative || options.linearise)) {
    throw InputError("the Newton-Euler view is of the whole motion, in the ordinary equations",
                     "leave out --ode, --half-derivative and --linearise");
  }
  // What is not the name of a probe is a signal to be probed.
  if (options.ode && std::ranges::count(restated.probes(), *options.ode) == 0) {
    const std::size_t equals = options.ode->find('=');
    const bool named = equals != std::string::npos && is_name(trim(options.ode->substr(0, equals)));
    const Model probed = restated.with({.probes = {{named ? options.ode->substr(0, equals) : "",
                                                    options.ode->substr(named ? equals + 1 : 0)}}});
    EquationOptions own = options;
    own.ode = probed.probes().front();
    return equations(probed, own);
  }
  Spelling spelling = spelling_for(options.style);
  spelling.sources_vary = options.ode || options.half_derivative || options.linearise;
  SymbolTable symbol_table(restated.network(), spelling);
  Printout result;
  const Format format = options.style.format;
  if (options.ode) {
    const Responses found = differential_equation(symbol_table, options, result.diagnostics);
    check_amplifiers(restated.network());
    note_point(restated.network(), true, result.diagnostics);
    result.text = write(restated, format, found);
    return result;
  }
  const Derivation found(symbol_table, options, result.diagnostics);
  check_amplifiers(restated.network());
  if (options.linearise) note_point(restated.network(), false, result.diagnostics);
  result.text = write(
      restated, format, symbol_table.algebra(),
      [&] { return render::derivation_pages(found, restated.network(), options.steps); },
      [&] { return render::derivation_record(found, restated.network()); });
  return result;
}

Printout jacobian(const Model& model, const JacobianOptions& options) {
  if (!options.style.limits.empty())
    throw InputError("a Jacobian takes no limit", "set the parameter to the value instead");
  SymbolTable symbol_table(model.network(), spelling_for(options.style));
  const PointJacobian found = point_jacobian(symbol_table, options);
  return {write(
              model, options.style.format, symbol_table.algebra(),
              [&] { return render::jacobian_pages(found, model.network()); },
              [&] { return render::jacobian_record(found); }),
          {}};
}

Printout transfer(const Model& model, const TransferOptions& options) {
  const Model restated = steady_form(model);
  Spelling spelling = spelling_for(options.style);
  spelling.sources_vary = true;
  spelling.reserved = {"s"};
  const Network& network = restated.network();
  const PartId source = driven_source(network, options.input, options.impedance);
  const Phasors phasors(network, options.impedance ? source : absent);
  SymbolTable symbol_table(phasors.network(), spelling);
  Printout result;
  result.text = write(restated, options.style.format,
                      transfer_functions(symbol_table, phasors, options, result.diagnostics));
  check_amplifiers(restated.network());
  note_point(restated.network(), true, result.diagnostics);
  return result;
}

}  // namespace galvo
