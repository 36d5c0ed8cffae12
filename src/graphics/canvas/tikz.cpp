#include "graphics/canvas/tikz.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "symbolic/print/script.hpp"

namespace galvo::picture {
namespace {

std::string tikz_point(Point point) {
  return fmt::format("({:.1f}, {:.1f})", point.x + 0.0, point.y + 0.0);
}

/// `colour` is "#rrggbb".
std::string tikz_colour(std::string_view colour) {
  if (colour == colours::ink) return "black";
  if (colour == colours::grey) return "black!60";
  const auto channel = [&](std::size_t k) {
    return std::stoi(std::string(colour.substr(1 + 2 * k, 2)), nullptr, 16);
  };
  return fmt::format("{{rgb,255:red,{};green,{};blue,{}}}", channel(0), channel(1), channel(2));
}

std::string tikz_path(const Pen& pen, const std::string& path) {
  std::string style = fmt::format("line width={:.2f}pt", 0.5 * pen.width);
  if (!pen.colour.empty()) style += ", draw=" + tikz_colour(pen.colour);
  if (!pen.fill.empty()) style += ", fill=" + tikz_colour(pen.fill);
  if (pen.opacity < 1) style += fmt::format(", fill opacity={}", pen.opacity);
  return fmt::format("  \\path[{}{}] {};\n", style, pen.dashed ? ", dashed" : "", path);
}

std::string tikz_line(const Path& path) {
  std::string points;
  for (const Point point : path.points)
    points += (points.empty() ? "" : " -- ") + tikz_point(point);
  return points + (path.closed ? " -- cycle" : "");
}

std::string tikz_command(const Path& path) { return tikz_path(path.pen, tikz_line(path)); }

std::string tikz_command(const Circle& circle) {
  return tikz_path(circle.pen, fmt::format("{} circle[radius={:.1f}]", tikz_point(circle.centre),
                                           circle.radius));
}

std::string tikz_command(const Text& words) {
  return fmt::format(
      "  \\node[anchor={}, text={}, font=\\fontsize{{{:.1f}}}{{0}}\\selectfont{}] at {} {{{}}};\n",
      std::array{"west", "center", "east"}.at(static_cast<std::size_t>(words.anchor)),
      tikz_colour(words.colour), 0.6 * words.size, words.upward ? ", rotate=90" : "",
      tikz_point(words.at), words.latex.empty() ? tikz_text(words.text) : "$" + words.latex + "$");
}

std::string tikz_command(const Standard& symbol) {
  if (symbol.from == symbol.to)
    return fmt::format("  \\draw {} node[{}] {{}};\n", tikz_point(symbol.from), symbol.style);
  return fmt::format("  \\draw {} to[{}] {};\n", tikz_point(symbol.from), symbol.style,
                     tikz_point(symbol.to));
}

}  // namespace

std::string tikz_text(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 19> signs = {
      {{"·", "{\\cdot}"},
       {"×", "{\\times}"},
       {"±", "\\pm"},
       {"…", "\\ldots"},
       {"°", "^\\circ"},
       {"√", "\\surd"},
       {"′", "{}'"},
       {"−", "-"},
       {"⁻", "^-"},
       {"⁰", "^0"},
       {"¹", "^1"},
       {"²", "^2"},
       {"³", "^3"},
       {"⁴", "^4"},
       {"⁵", "^5"},
       {"⁶", "^6"},
       {"⁷", "^7"},
       {"⁸", "^8"},
       {"⁹", "^9"}}};
  for (std::size_t k = 0; k < text.size(); ++k) {
    for (const auto& [sign, latex] : signs) {
      if (text.substr(k).starts_with(sign))
        return fmt::format("{}\\ensuremath{{{}}}{}",
                           render::escape(text.substr(0, k), render::Script::Latex), latex,
                           tikz_text(text.substr(k + sign.size())));
    }
  }
  return render::escape(text, render::Script::Latex);
}

std::string write_circuitikz(const Picture& picture) {
  std::string out =
      "% It needs \\usepackage{circuitikz}.\n"
      "\\begin{circuitikz}[american, x=0.6pt, y=-0.6pt, inner sep=0, line width=0.6pt]\n"
      "  \\ctikzset{bipoles/length=32pt, bipoles/thickness=1.3, diodes/scale=0.75}\n";
  Standard drawn;
  std::string_view part;
  for (const Shape& shape : picture.shapes) {
    const Meaning& meaning = shape.meaning;
    if (std::exchange(part, meaning.part) != meaning.part && !part.empty())
      out += "  % " + render::escape(part, render::Script::Ascii) + '\n';
    if (!meaning.standard.style.empty()) {
      if (std::exchange(drawn, meaning.standard) != meaning.standard) out += tikz_command(drawn);
    } else if (meaning.purpose == Purpose::Wire) {
      out += "  \\draw " + tikz_line(std::get<Path>(shape.form)) + ";\n";
    } else {
      out += std::visit([](const auto& form) { return tikz_command(form); }, shape.form);
    }
  }
  return out + "\\end{circuitikz}\n";
}

std::string write_tikz(const Picture& picture) {
  std::string out =
      "% It needs \\usepackage{tikz}.\n\\begin{tikzpicture}[x=0.6pt, y=-0.6pt, inner sep=0]\n";
  for (const Shape& shape : picture.shapes)
    out += std::visit([](const auto& form) { return tikz_command(form); }, shape.form);
  return out + "\\end{tikzpicture}\n";
}

}  // namespace galvo::picture
