#pragma once

#include <QString>

class QWidget;

namespace qs::ui {

/// Opens a window with an introduction, plain text in a fixed font, and a button that copies it.
void showText(QWidget& parent, const QString& title, const QString& introduction, const QString& text);

} // namespace qs::ui
