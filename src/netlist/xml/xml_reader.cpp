#include "netlist/xml/xml_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "expr/number.hpp"
#include "netlist/foreign.hpp"
#include "netlist/library.hpp"
#include "netlist/named_file.hpp"
#include "netlist/spice/reader.hpp"
#include "netlist/xml/top_elements.hpp"

namespace galvo {
namespace {

namespace fs = std::filesystem;

std::string canonical_tag(std::string_view written) {
  std::string tag = to_lower(written);
  std::ranges::replace(tag, '_', '-');
  return tag;
}

/// One parsed file. pugixml parses a copy in place, so a pointer into it gives a location.
class Document {
 public:
  explicit Document(Excerpt text) : text_(text), copy_(text.text) {
    // The final null keeps pugixml from dropping the last character of a fragment.
    const auto result =
        xml_.load_buffer_inplace(copy_.data(), copy_.size() + 1,
                                 pugi::parse_default | pugi::parse_fragment, pugi::encoding_utf8);
    if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!result) throw malformed(result);
  }

  [[nodiscard]] Excerpt excerpt(const char* text) const {
    const std::string_view view = text;
    const bool inside =
        std::greater_equal()(text, copy_.data()) && std::less()(text, copy_.data() + copy_.size());
    return {view, inside ? text_.start + static_cast<Location>(text - copy_.data()) : 0};
  }

  [[nodiscard]] pugi::xml_node root() const {
    const auto is_element = [](pugi::xml_node node) { return node.type() == pugi::node_element; };
    const pugi::xml_node first = xml_.find_child(is_element);
    const char* const frame =
        "a netlist is <netlist version=\"1\"> ... </netlist>, with every part inside";
    if (!first) {
      throw ParseError{{text_.start, 1},
                       trim(text_.text).empty() ? "the file is empty" : "the file holds no netlist",
                       frame};
    }
    const Excerpt tag = excerpt(first.name());
    if (canonical_tag(tag.text) != "netlist" && canonical_tag(tag.text) != "bondgraph") {
      throw ParseError{
          tag.span(),
          fmt::format("the file starts with <{}>, not <netlist> or <bondgraph>", tag.text), frame};
    }
    for (const auto node : xml_.children()) {
      if (node == first || (!is_element(node) && trim(node.value()).empty())) continue;
      const Excerpt stray = excerpt(is_element(node) ? node.name() : node.value());
      throw ParseError{stray.sub(trim(stray.text)).span(), "this stands outside <netlist>", frame};
    }
    return first;
  }

 private:
  /// The innermost element that was open when parsing stopped, for a mismatched closing tag.
  [[nodiscard]] pugi::xml_node unclosed() const {
    pugi::xml_node node = xml_.last_child();
    for (auto inner = node; inner.type() == pugi::node_element; inner = inner.last_child()) {
      const auto after = text_.text.substr(excerpt(inner.name()).start - text_.start);
      std::size_t end = 0;
      while (end < after.size() && after[end] != '>') {
        const bool quoted = after[end] == '"' || after[end] == '\'';
        end = quoted ? std::min(after.find(after[end], end + 1), after.size()) + 1 : end + 1;
      }
      if (end >= after.size() || after[end - 1] != '/') node = inner;
    }
    return node;
  }

  [[nodiscard]] ParseError malformed(const pugi::xml_parse_result& result) const {
    const auto text = text_.text;
    const std::size_t length = text.find_last_not_of(" \t\n") + 1;
    const std::size_t at = std::min(static_cast<std::size_t>(result.offset), length - 1);
    const Span where{text_.start + static_cast<Location>(at), 1};
    if (const auto open = unclosed(); result.status == pugi::status_end_element_mismatch && open) {
      const Excerpt tag = excerpt(open.name());
      return {
          tag.span(), fmt::format("<{}> is not closed", tag.text),
          fmt::format("end it with '/>', or close it with </{}> in the same spelling", tag.text)};
    }
    if (at + 1 == length && text[at] != '>') {
      return {where, "the file ends in the middle of an element",
              "it may have been cut short; end each part with '/>' and the file with </netlist>"};
    }
    std::string help =
        "write each element as <tag name=\"value\" ... />, and a comment as <!-- ... -->";
    if (result.status == pugi::status_bad_attribute ||
        result.status == pugi::status_bad_start_element) {
      help =
          "put each value between straight quotes, as in value=\"1k\", and end the element with "
          "'/>'; a quote may be missing just before this place";
    }
    return {where, "the XML is malformed here: " + to_lower(result.description()), help};
  }

  Excerpt text_;
  std::string copy_;
  pugi::xml_document xml_;
};

class Reader {
 public:
  Reader(Sources& sources, Report& report) : sources_(sources), report_(report) {
    for (const auto& path : sources.paths()) open_files_.push_back(identity(path));
  }

  Netlist read(Excerpt text) {
    const Document document(text);
    const auto root = document.root();
    check_version(document, root);
    element(document, root, 0);
    if (libraries_.empty()) return std::move(netlist_);
    std::vector<Excerpt> texts;
    texts.reserve(libraries_.size());
    for (const auto& each : libraries_) texts.push_back(each.second);
    spice::add_libraries(texts, netlist_, sources_, report_);
    netlist_.close(0);
    return std::move(netlist_);
  }

 private:
  static pugi::xml_attribute attribute(pugi::xml_node node, std::string_view key) {
    return node.find_attribute(
        [&](pugi::xml_attribute a) { return equal_ignoring_case(a.name(), key); });
  }

  static void check_version(const Document& document, pugi::xml_node root) {
    const auto given = attribute(root, "version");
    if (!given) return;
    const Excerpt version = document.excerpt(given.value());
    const auto text = trim(version.text);
    const Numeral number = read_numeral(text);
    if (number.length == text.size() && number.length > 0 && number.in({}) == 1) return;
    throw ParseError{
        version.span(),
        "the file has format version " + quote(text) + ", but this galvo reads version 1",
        "use a newer galvo, or write version=\"1\" if that is what the file is"};
  }

  void element(const Document& document, pugi::xml_node node, std::size_t depth) {
    const Excerpt tag = document.excerpt(node.name());
    if (depth > limits::nesting) {
      throw ParseError{
          tag.span(),
          fmt::format("elements and includes nest deeper than the limit of {}", limits::nesting),
          "end each element that holds no others with '/>'"};
    }
    if (netlist_.size() > limits::parts) {
      throw ParseError{tag.span(),
                       fmt::format("the netlist passes the limit of {} elements", limits::parts),
                       {}};
    }
    const std::string name = canonical_tag(tag.text);
    const auto id = netlist_.open(name, tag.start);
    for (const auto each : node.attributes()) {
      if (equal_ignoring_case(each.name(), place_key)) continue;
      const Excerpt value = document.excerpt(each.value());
      netlist_.add_attribute(document.excerpt(each.name()), value.sub(trim(value.text)));
    }
    children(document, node, depth);
    netlist_.close(id);
    if (name != "include") return;
    const auto file = attribute(node, "file");
    const auto library = attribute(node, "library");
    const Excerpt given = document.excerpt(file ? file.value() : tag.text.data());
    if (static_cast<bool>(file) == static_cast<bool>(library) || trim(given.text).empty()) {
      report_.error(
          tag.span(),
          file && library ? "<include> has both 'file' and 'library'" : "<include> has no 'file'",
          "write file=\"PATH\", or library=\"NAME\" for one that 'galvo parts' lists");
    } else if (file) {
      include(given.sub(trim(given.text)), depth);
    } else {
      const Excerpt names = document.excerpt(library.value());
      for (const auto each : split_list(names.text)) include_from_library(names.sub(each), depth);
    }
  }

  void children(const Document& document, pugi::xml_node parent, std::size_t depth) {
    for (const auto node : parent.children()) {
      if (node.type() == pugi::node_element) {
        element(document, node, depth + 1);
      } else if (const Excerpt text = document.excerpt(node.value()); !trim(text.text).empty()) {
        report_.error(text.sub(trim(text.text)).span(),
                      "this text is neither an element nor a comment",
                      "start an element with '<', put values in attributes, and write a comment as "
                      "<!-- ... -->");
      }
    }
  }

  void include_from_library(Excerpt name, std::size_t depth) {
    if (netlist_.tag(0) != "netlist") {
      throw ParseError{name.span(), "a bond graph cannot include the library's subcircuits",
                       "use them in a netlist, and convert that"};
    }
    Suggestion suggestion(name.text);
    for (const EmbeddedFile& file : library_files()) {
      suggestion.consider(file.name);
      if (!equal_ignoring_case(file.name, name.text)) continue;
      const std::string label = fmt::format("library:{}", file.name);
      if (!texts_.contains(label))
        texts_.emplace(label, sources_.add(label, std::string(file.text)));
      const Document document(texts_.at(label));
      return children(document, document.root(), depth);
    }
    report_.error(name.span(), "the library has no subcircuit " + quote(name.text),
                  suggestion.help("'galvo parts' lists them"));
  }

  void include(Excerpt path, std::size_t depth) {
    const fs::path file = identity(resolve_path(path, sources_));
    if (std::ranges::find(open_files_, file) != open_files_.end()) {
      report_.error(path.span(),
                    "this include leads back to " + quote(path.text) + ", which is being read",
                    "a file cannot include itself, directly or through others; remove one include");
      return;
    }
    // A file that is included twice keeps its locations, which tells its definitions from clashes.
    if (!texts_.contains(file))
      texts_.emplace(file, add_file(resolve_path(path, sources_), path.span(), sources_));
    refuse_foreign(texts_.at(file));
    if (spice::is_deck(texts_.at(file).text) && netlist_.tag(0) == "netlist") {
      libraries_.emplace(file, texts_.at(file));
      return;
    }
    const Document document(texts_.at(file));
    const auto root = document.root();
    check_version(document, root);
    if (canonical_tag(root.name()) != netlist_.tag(0))
      throw ParseError{path.span(), "a netlist and a bond graph cannot include each other",
                       "convert one of them first"};
    open_files_.push_back(file);
    children(document, root, depth);
    open_files_.pop_back();
  }

  Sources& sources_;
  Report& report_;
  Netlist netlist_;
  std::vector<fs::path> open_files_;
  std::map<fs::path, Excerpt> texts_;
  std::map<fs::path, Excerpt> libraries_;  // in SPICE; they wait until it is known what is used
};

}  // namespace

Netlist read_xml(Excerpt text, Sources& sources, Report& report) {
  try {
    return Reader(sources, report).read(text);
  } catch (const ParseError& mistake) {
    report.error(mistake);
    throw InputError(report.diagnostics());
  }
}

}  // namespace galvo
