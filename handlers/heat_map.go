package handlers

import (
	"slices"
	"strconv"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/views"
)

var heatOf = domain.PoolMemo(func(pool *domain.PoolCapacity) views.PoolHeat {
	return views.PoolHeat{Name: pool.Name, Nodes: pool.Nodes, Balances: domain.Balances(pool.Nodes), Fragmentation: explain.Fragment(pool.Nodes)}
})

var heat = app.NewPreparation(func(s *domain.State) {
	for _, pool := range s.Capacity.Pools {
		heatOf(pool)
	}
})

// ShowHeatMap shows every pool that the user may see, or one, or one block of its nodes.
func ShowHeatMap(c *Call) error {
	chosen := c.query().Get("pool")
	if chosen != "" && !c.Access.SeesPool(chosen) {
		return domain.NotFound("pool", chosen)
	}
	c.App.KeepReady(c.Scope, heat)
	d := views.HeatMapData{Chosen: chosen}
	for _, pool := range c.VisiblePools() {
		if pool.Name == chosen || chosen == "" && len(pool.Nodes) > 0 {
			d.Pools = append(d.Pools, heatOf(pool))
		}
	}
	if chosen != "" {
		// Nodes come and go, so a block that is no more shows the whole pool.
		blocks := slices.Collect(slices.Chunk(d.Pools[0].Nodes, views.HeatBlockSize))
		if block, _ := strconv.Atoi(c.query().Get("block")); block >= 1 && block <= len(blocks) {
			d.Block, d.Blocks, d.BlockNodes = block, len(blocks), blocks[block-1]
		}
	}
	return c.show(views.HeatMap(c.shell(), d))
}
