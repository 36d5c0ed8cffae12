#include "netlist/data/touchstone.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <complex>
#include <numbers>
#include <utility>

#include "base/text.hpp"
#include "netlist/data/rows.hpp"

namespace galvo {
namespace {

bool is_word_of(std::string_view word, std::string_view list) {
  return std::ranges::any_of(
      split_list(list), [&](std::string_view each) { return equal_ignoring_case(word, each); });
}

/// Of ".s2p" and the like; 0 for any other.
std::size_t ports_of_extension(std::string_view extension) {
  if (extension.size() < 4 || extension.size() > 6 || !extension.ends_with('p') ||
      extension.find_first_of("syz") != 1)
    return 0;
  const auto digits = extension.substr(2, extension.size() - 3);
  return std::ranges::all_of(digits, is_digit) ? std::stoul(std::string(digits)) : 0;
}

std::vector<Excerpt> touchstone_words(Excerpt line) {
  return trim(line.text).empty() ? std::vector<Excerpt>() : split_cells(line, ' ');
}

double touchstone_number(Excerpt word) {
  const auto cell = read_number_cell(word.text);
  // The format has no marks for thousands, so a comma comes from a locale's decimals.
  const char mark = word.text.find(',') == std::string_view::npos ? '.' : ',';
  const auto value = cell && !cell->unit ? cell->value(mark, {}) : std::nullopt;
  if (value && std::isfinite(*value)) return *value;
  throw ParseError{word.span(), quote(word.text) + " is not a number",
                   "mend it, or start the line with '!' to leave it out"};
}

class TouchstoneReader {
 public:
  using Complex = std::complex<double>;

  TouchstoneReader(std::size_t ports, std::string_view connection)
      : ports_(ports), connection_(to_lower(connection)) {}

  ImpedanceCurve read(Excerpt text) {
    for (const Excerpt& whole : lines_with_content(text)) {
      const std::size_t remark = std::min(whole.text.find('!'), whole.text.size());
      const Excerpt line = whole.sub(trim(whole.text.substr(0, remark)));
      if (line.text.starts_with('#')) {
        read_options(line);
      } else if (line.text.starts_with('[')) {
        read_keyword(line);
      } else if (!line.text.empty()) {
        read_numbers(line);
      }
      read_port_impedance(whole.sub(whole.text.substr(remark)));
    }
    if (points_.empty()) {
      throw ParseError{{text.start, 1}, "this Touchstone file has no data", "export it again"};
    }
    if (!is_whole(points_.back())) throw ragged(points_.back().where);
    if (stated_count_.value_or(points_.size()) != points_.size()) {
      throw ParseError{points_.back().where,
                       fmt::format("the file has {} frequencies, but says that it has {}",
                                   points_.size(), stated_count_.value_or(0)),
                       "it may have been cut short; export it again"};
    }
    ImpedanceCurve curve{.series = {{}, {}}};
    for (const Point& point : points_) {
      const Complex z = impedance(point);
      if (!std::isfinite(std::abs(z))) {
        throw ParseError{point.where, "the impedance in this row is infinite",
                         "start the line with '!' to leave it out"};
      }
      curve.frequencies.push_back(hertz_ * point.numbers[0]);
      curve.series[0].push_back(z.real());
      curve.series[1].push_back(z.imag());
    }
    return curve;
  }

 private:
  struct Point {
    Span where;
    std::vector<double> numbers;
    std::vector<double> references;  // of each port, or one for all
  };
  enum class Section : std::uint8_t { Data, Reference, Other };

  [[nodiscard]] bool is_whole(const Point& point) const {
    return point.numbers.size() == 1 + 2 * ports_ * ports_;
  }

  [[nodiscard]] ParseError ragged(Span where) const {
    return {where,
            fmt::format("this row is not a frequency and {} numbers, as a file of {} port{} has",
                        2 * ports_ * ports_, ports_, ports_ == 1 ? "" : "s"),
            "mend it; the name's extension must give the number of ports"};
  }

  /// Only the first such line counts.
  void read_options(Excerpt line) {
    if (std::exchange(has_options_, true)) return;
    const auto words = touchstone_words(line.sub(line.text.substr(1)));
    for (std::size_t k = 0; k < words.size(); ++k) {
      const std::string word = to_lower(words[k].text);
      if (is_word_of(word, "hz khz mhz ghz")) {
        hertz_ = std::pow(1e3, static_cast<double>(std::string_view("hkmg").find(word[0])));
      } else if (is_word_of(word, "s y z g h")) {
        parameter_ = word[0];
      } else if (is_word_of(word, "ma db ri")) {
        format_ = word;
      } else if (word == "r" && k + 1 < words.size()) {
        references_ = {touchstone_number(words[++k])};
      } else if (is_digit(word[0]) && k > 1) {
        references_.push_back(touchstone_number(words[k]));
      } else {
        throw ParseError{words[k].span(),
                         quote(words[k].text) + " is no option of a Touchstone file",
                         "the line reads as in '# MHz S MA R 50'"};
      }
    }
  }

  void read_keyword(Excerpt line) {
    const std::size_t end = std::min(line.text.find(']'), line.text.size() - 1) + 1;
    const std::string keyword = to_lower(line.text.substr(0, end));
    const Excerpt value = line.sub(trim(line.text.substr(end)));
    const auto count = [&] {
      return static_cast<std::size_t>(std::clamp(touchstone_number(value), 0.0, 1e9));
    };
    section_ = keyword == "[network data]" ? Section::Data : Section::Other;
    if (keyword == "[version]") normalised_ = false;
    if (keyword == "[number of ports]") ports_ = count();
    if (keyword == "[number of frequencies]") stated_count_ = count();
    if (keyword == "[reference]") {
      section_ = Section::Reference;
      references_.clear();
      read_numbers(value);
    }
    if (keyword == "[two-port data order]") forward_first_ = value.text != "12_21";
    if (keyword == "[mixed-mode order]" ||
        (keyword == "[matrix format]" && ports_ > 1 && !equal_ignoring_case(value.text, "full"))) {
      throw ParseError{line.span(), "only a full matrix of single-ended ports is read",
                       "export the file as Touchstone 1"};
    }
  }

  void read_numbers(Excerpt line) {
    if (section_ == Section::Other) return;
    std::vector<double> numbers;
    for (const Excerpt& word : touchstone_words(line)) numbers.push_back(touchstone_number(word));
    if (section_ == Section::Reference) {
      references_.insert(references_.end(), numbers.begin(), numbers.end());
      return;
    }
    if (ports_ == 0) ports_ = numbers.size() > 3 ? 2 : 1;
    if (ports_ > 2 || (ports_ == 2 && parameter_ != 's') || parameter_ == 'g' ||
        parameter_ == 'h') {
      throw ParseError{line.span(), "an impedance is read only from one port, or from S of two",
                       "export the port that sees the part as a .s1p file"};
    }
    if (points_.empty() || is_whole(points_.back())) {
      // In version 1, noise parameters follow where the frequency starts again.
      if (ports_ == 2 && !points_.empty() && numbers.size() == 5 &&
          numbers[0] <= points_.back().numbers[0]) {
        section_ = Section::Other;
        return;
      }
      points_.push_back({line.span(), {}, references_});
    }
    Point& point = points_.back();
    point.numbers.insert(point.numbers.end(), numbers.begin(), numbers.end());
    if (normalised_ && !is_whole(point)) throw ragged(point.where);
  }

  /// A field solver that has not renormalised its data gives the reference after each row.
  void read_port_impedance(Excerpt remark) {
    constexpr std::string_view key = "! port impedance";
    if (points_.empty() || !equal_ignoring_case(remark.text.substr(0, key.size()), key)) return;
    const auto words = touchstone_words(remark.sub(remark.text.substr(key.size())));
    points_.back().references.clear();
    for (std::size_t k = 0; k + 1 < words.size(); k += 2) {
      points_.back().references.push_back(touchstone_number(words[k]));
      if (touchstone_number(words[k + 1]) == 0) continue;
      throw ParseError{remark.span(), "with a complex reference, S has more than one definition",
                       "export the data renormalised to 50 ohms"};
    }
  }

  [[nodiscard]] Complex entry(const Point& point, std::size_t k) const {
    const double first = point.numbers[1 + 2 * k];
    const double second = point.numbers[2 + 2 * k];
    if (format_ == "ri") return {first, second};
    return (format_ == "db" ? std::pow(10, first / 20) : first) *
           std::polar(1.0, second * std::numbers::pi / 180);
  }

  [[nodiscard]] Complex impedance(const Point& point) const {
    const auto& all = point.references;
    if (all.empty() || !(all.front() > 0) || all.front() != all.back()) {
      throw ParseError{point.where, "the ports must have one reference resistance, above zero",
                       "export the data renormalised to 50 ohms"};
    }
    const double reference = all.front();
    const double unit = normalised_ ? reference : 1;
    if (parameter_ == 'z') return unit * entry(point, 0);
    if (parameter_ == 'y') return unit / entry(point, 0);
    if (connection_ == "s11" || (connection_.empty() && ports_ == 1))
      return reference * (1.0 + entry(point, 0)) / (1.0 - entry(point, 0));
    if (ports_ == 1) {
      throw ParseError{point.where, "a file of one port has only S11", "leave out --column"};
    }
    const Complex passed = entry(point, forward_first_ ? 1 : 2);
    if (connection_ == "series") return 2 * reference * (1.0 - passed) / passed;
    if (connection_ == "shunt") return reference * passed / (2.0 * (1.0 - passed));
    if (connection_ == "s22") return reference * (1.0 + entry(point, 3)) / (1.0 - entry(point, 3));
    throw ParseError{point.where, "a file of two ports does not say how the part was connected",
                     "pass --column Z=series if it was between the ports, Z=shunt if it was across "
                     "both, or Z=S11 or Z=S22 if it was at one"};
  }

  std::size_t ports_;
  std::string connection_;
  // What a file has unless it says otherwise.
  double hertz_ = 1e9;
  char parameter_ = 's';
  std::string format_ = "ma";
  std::vector<double> references_ = {50};
  bool normalised_ = true;  // as Y and Z are in version 1
  bool forward_first_ = true;
  bool has_options_ = false;
  std::optional<std::size_t> stated_count_;
  Section section_ = Section::Data;
  std::vector<Point> points_;
};

}  // namespace

bool is_touchstone(std::string_view text, std::string_view extension) {
  if (ports_of_extension(extension) > 0) return true;
  for (const Excerpt& whole : lines_with_content({text})) {
    const std::string_view line = trim(whole.text.substr(0, whole.text.find('!')));
    if (line.empty()) continue;
    if (!line.starts_with('#')) return to_lower(line).starts_with("[version]");
    const auto words = split_list(line.substr(1));
    const auto has = [&](std::string_view list) {
      return std::ranges::any_of(words, [&](auto word) { return is_word_of(word, list); });
    };
    // "# Hz Z dB" may be the titles of a plain table.
    return has("s y z") && (has("ma ri") || (has("db") && has("s r")));
  }
  return false;
}

ImpedanceCurve read_touchstone(Excerpt text, std::string_view extension,
                               std::string_view connection) {
  return TouchstoneReader(ports_of_extension(extension), connection).read(text);
}

}  // namespace galvo
