#include "netlist/spice/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/recursion_guard.hpp"
#include "netlist/spice/numbers.hpp"

namespace galvo::spice {

Settings::Settings(Excerpt model, std::string_view types, Writer& writer)
    : writer_(writer), model_(model) {
  read_model(model, 0);
  if (is_one_of(type, types)) return;
  if (is_one_of(type, "numd nbjt numos")) {
    throw ParseError{
        model.span(),
        fmt::format("model {} is of a numerical device, which is not supported", quote(model.text)),
        "use a compact model of level 1"};
  }
  throw ParseError{model.span(),
                   fmt::format("model {} is of type {}, which this part cannot use",
                               quote(model.text), quote(type.text)),
                   "it needs one of type " + quote(types.substr(0, types.find(' ')))};
}

void Settings::read_model(Excerpt name, std::size_t depth) {
  const auto [model, home] = writer_.find_model(name);
  if (model == nullptr || depth > limits::nesting) {
    throw ParseError{name.span(), "there is no model " + quote(name.text),
                     writer_.shared.deck.help_for_missing(".model")};
  }
  Cursor card(model->settings);
  const Excerpt first = card.word();
  if (is({first.text.substr(0, 4)}, "ako:")) {  // "a kind of" another, with some values changed
    read_model(first.text.size() > 4 ? first.sub(first.text.substr(4)) : card.word(), depth + 1);
    card.take(type.text);
  } else {
    type = first;
  }
  local_ = local_ || home->parent != nullptr;
  const std::size_t before = entries_.size();
  read(card);
  for (std::size_t k = before; k < entries_.size(); ++k)
    entries_[k].global = home->parent == nullptr;
}

void Settings::read(Cursor& card) {
  while (!card.done()) read_one(card);
}

void Settings::read_one(Cursor& card) {
  // As a formula, TC=1m -2u would be one difference.
  const bool pair = is(card.peek(), "tc");
  Setting setting = pair ? Setting{card.word()} : card.setting();
  if (pair && card.take('=')) setting.value = card.word();
  if (setting.value.text.empty() && !is_value(setting.key) && is_value(card.peek()))
    setting.value = card.word();
  entries_.push_back({setting});
  if (pair && is_value(card.peek()))
    entries_.push_back({{{"tc2", setting.key.start}, card.word()}});
}

Excerpt Settings::owner() const { return model_.text.empty() ? writer_.part_in_hand() : model_; }

bool Settings::is_varied(std::string_view key) const {
  return writer_.shared.find_varied(owner(), key) != nullptr;
}

bool Settings::is_swept(std::string_view key) const {
  const Varied* const varied = writer_.shared.find_varied(owner(), key);
  return varied != nullptr && varied->value;
}

bool Settings::has(std::string_view key) const {
  return is_swept(key) || std::ranges::any_of(entries_, [&](const Entry& entry) {
           return is_one_of(entry.setting.key, key);
         });
}

std::optional<Excerpt> Settings::text(std::string_view key) {
  std::optional<Excerpt> last;
  for (Entry& entry : entries_) {
    if (!is_one_of(entry.setting.key, key)) continue;
    entry.used = true;
    last = entry.setting.value;
  }
  return last;
}

/// A subcircuit's model may have other values in each instance, so no one parameter starts at them.
std::optional<Term> Settings::vary(std::string_view key, const std::optional<Term>& given) {
  return local_ && !is_swept(key) ? given : writer_.shared.vary(owner(), key, given);
}

std::optional<Term> Settings::find(std::string_view key, const Bindings& bound) {
  ignore(key);
  return vary(key, is_swept(key) ? std::nullopt : as_written(key, bound));
}

Term Settings::get(std::string_view key, const Term& usual) {
  if (auto given = find(key)) return *given;
  return vary(key, usual).value_or(usual);
}

std::optional<Term> Settings::as_written(std::string_view key, const Bindings& bound) {
  if (!text(key)) return std::nullopt;
  const Entry& entry = *std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& each) {
    return is_one_of(each.setting.key, key);
  });
  const auto& [name, written] = entry.setting;
  if (written.text.empty()) {
    throw ParseError{name.span(), quote(name.text) + " has no value",
                     fmt::format("write {}=VALUE", name.text)};
  }
  std::optional<RecursionGuard> in_model;
  if (!model_.text.empty()) in_model.emplace(writer_.shared.open_models);
  if (!entry.global || writer_.is_top()) return translate(written, writer_, bound);
  // A subcircuit's own parameters must not hide those that such a model reads.
  Writer& top = *writer_.shared.top;
  Term value = translate(written, top, bound);
  if (value.number || value.varies) return value;
  return top.declare(fmt::format("{}_of_model_{}", name.text, written.start), value)
      .at(value.where);
}

void Settings::ignore_at(std::string_view key, double value) {
  for (Entry& entry : entries_) {
    const auto& [name, written] = entry.setting;
    if (const auto number = is_one_of(name, key) ? read_number(written) : std::nullopt)
      entry.used = number->value == value && number->length == written.text.size();
  }
}

Term Settings::temperature(Settings& model) {
  const Term around =
      model.get("t_abs", writer_.shared.conditions.temperature + model.get("t_rel_global", 0));
  return get("temp", around + get("dtemp", 0));
}

Term Settings::nominal_temperature() {
  return get("tnom tref t_measured", writer_.shared.conditions.nominal_temperature);
}

void Settings::finish() {
  ignore(
      "mfg pn type tol tolerance pwr iave vpk ipk irms diss vp kf af noisy noiseless dev lot "
      "dev/gauss lot/gauss dev/uniform lot/uniform bv_max fv_max id_max te_max pd_max");
  const auto left = std::ranges::find(entries_, false, &Entry::used);
  if (left == entries_.end()) return;
  const Excerpt key = left->setting.key;
  if (is_value(key)) {
    throw ParseError{key.span(), quote(key.text) + " is one value too many",
                     "put a formula in braces, and start a comment with ';'"};
  }
  throw ParseError{
      key.span(),
      fmt::format("{}{} is not supported", quote(key.text),
                  model_.text.empty() ? "" : " in model " + quote(model_.text)),
      "it may change the result, so remove it only if it does not matter; docs/spice.md "
      "lists what is read"};
}

}  // namespace galvo::spice
