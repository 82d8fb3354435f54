#pragma once

#include <string>

class QWidget;

namespace qs::ui {

void showManual(QWidget& parent);
/// Runs it in the background, behind a dialog that can cancel it.
void showSelfTest(QWidget& parent, const std::string& device);

void showAbout(QWidget& parent);

} // namespace qs::ui
