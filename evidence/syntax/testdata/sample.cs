using System;

namespace Shop
{
    public class Cart : Base
    {
        private int count = 0;

        [Pure(true)]
        public int Total(int tax)
        {
            foreach (var item in items) { Add($"{item}"); }
        }
    }
}
