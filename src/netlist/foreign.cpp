#include "netlist/foreign.hpp"

#include <array>

#include "base/report.hpp"
#include "base/text.hpp"

namespace galvo {
namespace {

struct ForeignFormat {
  std::string_view start;  // of the file, in small letters
  std::string_view mark;   // somewhere in its head
  std::string_view what;
  std::string_view help;
};

constexpr std::string_view from_kicad =
    "choose File > Export > Netlist > SPICE in KiCad, or run 'kicad-cli sch export netlist "
    "--format spice FILE'";
constexpr std::string_view from_vendor =
    "only the simulator that it was made for can read it; ask its maker for a model that is not "
    "encrypted";
constexpr std::string_view from_menu = "have that program write a SPICE netlist, and pass that";

constexpr std::array foreign_formats = {
    ForeignFormat{"version ", "\nsheet ", "an LTspice schematic",
                  "choose View > SPICE Netlist in LTspice, or run 'LTspice -netlist FILE.asc', and "
                  "pass the .net file"},
    ForeignFormat{"version ", "\nsymboltype ", "an LTspice symbol",
                  "pass the netlist of a schematic, or the library that the symbol names"},
    ForeignFormat{"(kicad_sch", "", "a KiCad schematic", from_kicad},
    ForeignFormat{"eeschema schematic", "", "a KiCad schematic", from_kicad},
    ForeignFormat{"(kicad_pcb", "", "a KiCad board", from_kicad},
    ForeignFormat{"(kicad_symbol_lib", "", "a library of KiCad's symbols", from_kicad},
    ForeignFormat{"eeschema-library", "", "a library of KiCad's symbols", from_kicad},
    ForeignFormat{"(export", "(version", "KiCad's netlist for a board", from_kicad},
    ForeignFormat{"<qucs schematic", "", "a Qucs schematic", from_menu},
    ForeignFormat{"v {xschem", "", "an Xschem schematic", from_menu},
    ForeignFormat{"<?xml", "<!doctype eagle", "an EAGLE schematic or board", from_menu},
    ForeignFormat{"title:", "\nplotname:", "a raw file of a simulator's waveforms",
                  "pass the deck that it was made from"},
    ForeignFormat{"", "ltspice encrypted file", "a library that is encrypted for LTspice",
                  from_vendor},
    ForeignFormat{"<binary file>", "", "a library that is encrypted for LTspice", from_vendor},
    ForeignFormat{".prot freelib", "", "a library that is encrypted for HSPICE", from_vendor},
};

}  // namespace

void refuse_foreign(Excerpt text) {
  constexpr std::size_t head_bytes = 1000;
  const auto body = trim(text.text);
  const std::string head = to_lower(body.substr(0, head_bytes));
  for (const auto& [start, mark, what, help] : foreign_formats) {
    if (!head.starts_with(start) || head.find(mark) == std::string::npos) continue;
    throw ParseError{text.sub(body.substr(0, 1)).span(),
                     "this is " + std::string(what) + ", and not a netlist", std::string(help)};
  }
}

}  // namespace galvo
