#pragma once

class QWidget;

namespace qs::ui {

void showManual(QWidget& parent);
void showAbout(QWidget& parent);

} // namespace qs::ui
