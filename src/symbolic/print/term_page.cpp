#include "symbolic/print/term_page.hpp"

#include "base/markup.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/print/document.hpp"
#include "symbolic/print/mathml.hpp"
#include "symbolic/print/printer.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::render {
namespace {

using namespace symbolic;

class TermWriter {
 public:
  TermWriter(const Lagrangian& model, const std::function<std::string(PartId)>& name_of)
      : model_(model),
        name_of_(name_of),
        lagrangian_(label(*model.algebra, "@L")),
        dissipation_(label(*model.algebra, "D", "loss", true)),
        print_(*model.algebra, Script::Latex) {}

  std::string write() {
    std::string out = "<h3>Lagrangian</h3>\n";
    out += line(math(print_(lagrangian_) + " = {}") +
                sum([](const Contribution& part) { return part.lagrangian(); }));
    out += "<h3>Dissipation</h3>\n";
    out += line(math(print_(dissipation_) + " = {}") +
                sum([](const Contribution& part) { return part.dissipation; }));
    out += "<h3>Equations of motion</h3>\n";
    for (const Sym z : model_.all()) out += line(equation(z));
    out += "<h3>Coordinates</h3>\n";
    for (const Sym z : model_.all())
      out += line(math(print_(z)) + ": " + escape_markup(z.symbol().meaning));
    return out;
  }

 private:
  static std::string math(const std::string& latex) { return to_mathml(latex, true); }
  static std::string line(const std::string& markup) { return "<p>" + markup + "</p>\n"; }

  /// The generalised forces are on the right.
  std::string equation(Sym z) {
    const Sym zero = model_.algebra->zero;
    const std::string left = sum([&](const Contribution& part) {
      return part.acts_on(z) ? part.equation(z) + part.force(z) : zero;
    });
    return left + math("{} = {}") + sum([&](const Contribution& part) { return part.force(z); });
  }

  std::string sum(const std::function<Sym(const Contribution&)>& term_of) {
    constexpr std::size_t piece_length = 30;  // a browser breaks a line only between formulas
    std::string out;
    for (const Contribution& part : model_.parts) {
      const Sym term = term_of(part);
      if (tidy(term).is(0)) continue;
      std::string latex = print_.breakable(neat(term));
      if (!out.empty() && !latex.starts_with('-')) latex.insert(0, "+ ");
      std::string pieces;
      for (const std::string& piece : wrap(latex, piece_length, piece_length, Script::Latex))
        pieces += math(out.empty() && pieces.empty() ? piece : "{}" + piece);
      const std::string name = part.part == absent ? "" : name_of_(part.part);
      out += "<span" + (name.empty() ? "" : xml_attribute("data-part", name)) + ">" + pieces +
             "</span>";
    }
    return out.empty() ? math("0") : out;
  }

  const Lagrangian& model_;
  const std::function<std::string(PartId)>& name_of_;
  Sym lagrangian_;
  Sym dissipation_;
  Printer print_;  // after those, since it must know every symbol
};

}  // namespace

std::string term_page(const Lagrangian& model, const std::function<std::string(PartId)>& name_of) {
  return TermWriter(model, name_of).write();
}

}  // namespace galvo::render
