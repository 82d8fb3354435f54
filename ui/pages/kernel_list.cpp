#include "ui/pages/kernel_list.hpp"

#include "core/report/program_text.hpp"
#include "ui/theme.hpp"

#include <QEvent>

namespace qs::ui {

KernelList::KernelList(const char* name, bool narrow, const Chosen& chosen) : TextTable(name, "Kernels") {
    std::vector<Column> columns{{"Kernel", tooltip("Click one to go to its longest launch.")},
                                {"Worst", {}, true},
                                {"Mean", {}, true},
                                {"Total", {}, true},
                                {"Launches", {}, true},
                                {"Size of the worst"}};
    setColumns(columns, 0);
    for (int column = 2; narrow && column < columnCount(); ++column)
        hideColumn(column);
    const auto choose = [this, chosen](int row) { chosen(kernels_.at(static_cast<std::size_t>(row))); };
    connect(this, &QTableWidget::cellClicked, this, choose);
    connect(this, &QTableWidget::cellActivated, this, choose);
}

void KernelList::showKernels(const Run& run, std::vector<KernelFigures> kernels) {
    constexpr std::size_t kMostListed = 200;
    const TextRows rows = kernelTable(run, kernels);
    kernels_ = std::move(kernels);
    setRowCount(static_cast<int>(std::min(kernels_.size(), kMostListed)));
    for (int row = 0; row < rowCount(); ++row)
        setTexts(row, rows[static_cast<std::size_t>(row) + 1]);
    colourRows();
}

void KernelList::colourRows() {
    for (int row = 0; row < rowCount(); ++row)
        item(row, 0)->setData(Qt::DecorationRole, theme().ofName(kernels_[static_cast<std::size_t>(row)].kernel));
}

void KernelList::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        colourRows();
    TextTable::changeEvent(event);
}

} // namespace qs::ui
