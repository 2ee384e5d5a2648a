"""What every package needs: errors, translation, stepped work and the discovery of labs."""
