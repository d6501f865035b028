"""Figures and sliders, from densities and regions. Matplotlib and ipywidgets load on first use."""
